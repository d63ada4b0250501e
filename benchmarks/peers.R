# Times one of bnlearn's methods. Prints the best time in seconds, then one arc a line.
library(bnlearn)
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.csv(arguments[1], check.names = FALSE, stringsAsFactors = TRUE)
table[] <- lapply(table, function(column) if (is.double(column)) column else factor(column))
run <- switch(arguments[2],
  hc = function() hc(table, score = "bic", maxp = 4),
  tabu = function() tabu(table, score = "bic", maxp = 4, tabu = 15),
  "hc-cg" = function() hc(table, score = "bic-cg"),
  "tabu-cg" = function() tabu(table, score = "bic-cg", tabu = 15),
  pc = function() pc.stable(table, test = "mi-adf", alpha = 0.05, max.sx = 4),
  bootstrap = function() boot.strength(table, R = 100, algorithm = "hc", algorithm.args = list(score = "bic", maxp = 4))
)
# Processor time is counted in milliseconds, which is fine enough only for the searches without bins.
clock <- if (endsWith(arguments[2], "-cg")) function() sum(proc.time()[1:2]) else function() as.numeric(Sys.time())
times <- c()
while (length(times) == 0 || (sum(times) < 1 && length(times) < 20)) {
  started <- clock()
  result <- suppressWarnings(run())
  times <- c(times, clock() - started)
}
cat(min(times), "\n")
if (arguments[2] != "bootstrap") write.table(arcs(result), quote = FALSE, sep = "\t", row.names = FALSE, col.names = FALSE)
