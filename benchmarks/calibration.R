# bnlearn's averaged network for each table: Rscript calibration.R TABLE.csv...
# Beside each table it writes TABLE.bnlearn.csv: every pair's strength and direction, bnlearn's own threshold and CPU time.
suppressMessages(library(bnlearn))

for (path in commandArgs(trailingOnly = TRUE)) {
  table <- read.csv(path, colClasses = "factor", check.names = FALSE, na.strings = "")
  table <- table[, sapply(table, nlevels) > 1]
  set.seed(1)
  started <- sum(proc.time()[1:2])
  strength <- suppressWarnings(boot.strength(table, algorithm = "hc"))  # BIC and 200 resamples are its defaults.
  seconds <- sum(proc.time()[1:2]) - started
  found <- cbind(as.data.frame(strength), seconds, threshold = inclusion.threshold(strength))
  write.csv(found[found$strength > 0, ], sub("csv$", "bnlearn.csv", path), row.names = FALSE)
}
