# Writes each cohort as NAME.csv, and its predictors' tests as NAME.tests: Rscript published.R FOLDER
suppressMessages({library(survival); library(MASS)})

write_cohort <- function(name, table, event, time = NULL, drop = NULL) {
  table <- table[setdiff(names(table), drop)]
  predictors <- names(table)
  table$event <- as.integer(event)
  table$time <- time
  complete <- droplevels(na.omit(table))
  fit <- if (is.null(time)) glm(event ~ ., binomial, complete) else coxph(Surv(time, event) ~ ., complete)
  path <- file.path(commandArgs(trailingOnly = TRUE), name)
  write.csv(table, paste0(path, ".csv"), row.names = FALSE, na = "")
  write.csv(suppressWarnings(drop1(fit, test = "Chisq"))[predictors, ], paste0(path, ".tests"))
}

with(trial <- pbc[1:312, ], write_cohort("pbc", trial, status == 2, time, c("id", "time", "status")))
with(lung, write_cohort("lung", lung, status == 2, time, c("inst", "time", "status")))
with(veteran, write_cohort("veteran", veteran, status, time, c("time", "status")))
with(deaths <- colon[colon$etype == 2, ],
     write_cohort("colon", deaths, status, time, c("id", "study", "etype", "time", "status")))
with(rotterdam, write_cohort("rotterdam", rotterdam, death, dtime, c("pid", "rtime", "recur", "dtime", "death")))
with(flchain, write_cohort("flchain", flchain, death, futime + 1, c("futime", "death", "chapter", "flc.grp")))
with(mgus2, write_cohort("mgus2", mgus2, death, futime, c("id", "ptime", "pstat", "futime", "death")))
with(nwtco, write_cohort("nwtco", nwtco, rel, edrel, c("seqno", "rel", "edrel", "in.subcohort")))
with(nafld1, write_cohort("nafld1", nafld1, status, futime, c("id", "case.id", "futime", "status", "weight")))
with(myeloid, write_cohort("myeloid", myeloid, death, futime, c("id", "futime", "death", "txtime", "crtime", "rltime")))
with(gbsg, write_cohort("gbsg", gbsg, status, rfstime, c("pid", "rfstime", "status")))
with(Melanoma, write_cohort("melanoma", Melanoma, status == 1, time, c("time", "status")))
with(biopsy, write_cohort("biopsy", biopsy, class == "malignant", drop = c("ID", "class")))
with(pima <- rbind(Pima.tr, Pima.te), write_cohort("pima", pima, type == "Yes", drop = "type"))
