"""The observed side: a study, and the files, data frames and lists that make one."""
