# bnlearn's averaged network for each table: Rscript calibration.R TABLE.csv...
# Beside each table it writes TABLE.bnlearn.csv: every pair's strength and direction, and bnlearn's own threshold.
suppressMessages(library(bnlearn))

for (path in commandArgs(trailingOnly = TRUE)) {
  table <- read.csv(path, colClasses = "factor", check.names = FALSE, na.strings = "")
  table <- table[, sapply(table, nlevels) > 1]
  set.seed(1)
  strength <- suppressWarnings(boot.strength(table, algorithm = "hc"))  # BIC and 200 resamples are its defaults.
  found <- cbind(as.data.frame(strength), threshold = inclusion.threshold(strength))
  write.csv(found[found$strength > 0, ], sub("csv$", "bnlearn.csv", path), row.names = FALSE)
}
