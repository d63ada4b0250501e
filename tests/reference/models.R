# Writes models.json: Rscript models.R, in this folder.
library(survival)
d <- read.csv("../../bnexplore/data/examples/gbsg.csv")
d$treated <- as.numeric(d$horTh == "yes")
numbers <- function(x) paste0("[", paste(sprintf("%.15g", x), collapse = ", "), "]")
cox <- function(unit) {
  fit <- coxph(Surv(floor(time / unit), cens) ~ treated + age + tsize + pnodes + progrec, d, eps = 1e-11)
  sprintf('"%d": {"log_likelihood": %.15g, "coefficients": %s, "errors": %s}',
          unit, fit$loglik[2], numbers(coef(fit)), numbers(sqrt(diag(vcov(fit)))))
}
state <- factor(ifelse(d$cens == 1 & d$menostat == "Pre", 2, d$cens), 0:2)
incidence <- summary(survfit(Surv(time, state) ~ 1, d), times = c(500, 1000, 2000))$pstate[, 2]
tests <- function(unit) {  # by tumour grade: the log-rank test, and that of proportional hazards
  formula <- Surv(floor(time / unit), cens) ~ tgrade
  zph <- cox.zph(coxph(formula, d, eps = 1e-11, model = TRUE))
  sprintf('"%d": %s', unit, numbers(c(survdiff(formula, d)$pvalue, zph$table["GLOBAL", "p"])))
}
each <- function(f) paste(sapply(c(1L, 30L, 365L), f), collapse = ",\n")
writeLines(sprintf('{"cox": {\n%s},\n"incidence": %s,\n"tests": {\n%s}}', each(cox), numbers(incidence), each(tests)),
           "models.json")
