# Turns values.csv into Coq theorems, one for each row. Exits 1 on a malformed table.

function refuse(reason) {
    print FILENAME ", line " NR ": " reason > "/dev/stderr"
    refused = 1
    exit 1
}

BEGIN {
    FS = ","
    header = "quantity,n,m,index,count,numerator,denominator"
    split("order_statistic,at_least,end_lower,end_upper,middle_lower,middle_upper", names)
    for (i in names) rows[names[i]] = 0
    print "(* Generated from values.csv by values.awk. *)"
    print "From NPI Require Import Table."
}

{ sub(/\r$/, "") }

NR == 1 {
    if ($0 != header) refuse("the header must be " header)
    next
}

{
    if (NF != 7) refuse("expected 7 fields, found " NF)
    if (!($1 in rows)) refuse("unknown quantity '" $1 "'")
    for (i = 2; i <= 7; i++)
        if ($i !~ /^(0|[1-9][0-9]*)$/) refuse("'" $i "' is not a natural number")

    # Coq evaluates the definitions in unary, which takes time in proportion to C(n + m, n).
    if ($2 + $3 > 20) refuse("n + m must be at most 20")
    if ($1 == "order_statistic") { first = 1; last = $2 + 1 }
    else if ($1 == "at_least") { first = 0; last = $2 + 2 }
    else { first = 0; last = $2 + 0 }
    if ($4 < first || $4 > last) refuse("index must be from " first " to " last)
    last = $3 + ($1 == "at_least")
    if ($5 < first || $5 > last) refuse("count must be from " first " to " last)

    key = $1 FS $2 FS $3 FS $4 FS $5
    if (key in seen) refuse("repeats line " seen[key])
    seen[key] = NR
    rows[$1]++

    print "Theorem line_" NR " : row Quantity." $1, $2, $3, $4, $5, $6, $7 "."
    print "Proof. check_row " NR ". Qed."
}

END {
    if (refused) exit 1
    for (name in rows) if (!rows[name]) refuse("the table ends with no row for " name)
}
