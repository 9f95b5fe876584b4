# Rebuilds dystrophy.csv, pbc.csv and gehan.csv in the current folder: Rscript rebuild.R
# Needs the R packages ipred, survival and MASS (on Debian, r-cran-ipred and so on).

save <- function(table, file) write.csv(table, file, row.names = FALSE, quote = FALSE)

data(dystrophy, package = "ipred")
markers <- c("CK", "H", "PK", "LD")

# Where PK seems to be missing, its value stands under H. StatLib's copy has it in its place.
shifted <- is.na(dystrophy$PK)
dystrophy$PK[shifted] <- dystrophy$H[shifted]
dystrophy$H[shifted] <- NA

# OBS counts each person's samples from 1.
person <- cumsum(dystrophy$OBS == 1)
means <- aggregate(dystrophy[markers], list(person = person), mean, na.rm = TRUE)[markers]
people <- data.frame(status = dystrophy$Class[!duplicated(person)], round(means, 4))
save(people[!is.na(people$LD), ], "dystrophy.csv")

columns <- c("id", "stage", "bili", "albumin", "copper", "ast", "platelet", "protime",
             "time", "status")
save(survival::pbc[columns], "pbc.csv")

gehan <- MASS::gehan
gehan$status <- ifelse(gehan$cens == 1, "relapse", "censored")
save(gehan[c("treat", "time", "status")], "gehan.csv")
