# bnlearn's averaged network for each table: Rscript calibration.R TABLE.csv...
# Beside each table it writes TABLE.bnlearn.csv: every pair's strength and direction, bnlearn's own threshold and the time.
suppressMessages(library(bnlearn))

for (path in commandArgs(trailingOnly = TRUE)) {
  table <- read.csv(path, colClasses = "factor", check.names = FALSE, na.strings = "")
  table <- table[, sapply(table, nlevels) > 1]
  set.seed(1)
  started <- proc.time()[["elapsed"]]
  strength <- suppressWarnings(boot.strength(table, algorithm = "hc"))  # BIC and 200 resamples are its defaults.
  seconds <- proc.time()[["elapsed"]] - started
  found <- cbind(as.data.frame(strength), seconds, threshold = inclusion.threshold(strength))
  write.csv(found[found$strength > 0, ], sub("csv$", "bnlearn.csv", path), row.names = FALSE)
}
