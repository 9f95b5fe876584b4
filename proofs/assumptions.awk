# Exits 1 if Coq source, outside its comments, admits a step or declares an axiom.
# coqchk alone misses those hidden by a module signature or inside an unused functor.

FNR == 1 { depth = 0 }

{
    code = ""
    for (i = 1; i <= length($0); i++) {
        pair = substr($0, i, 2)
        if (pair == "(*") { depth++; i++; code = code " " }
        else if (pair == "*)" && depth) { depth--; i++ }
        else if (!depth) code = code substr($0, i, 1)
    }
    words = split(code, word, /[^A-Za-z0-9_']+/)
    for (i = 1; i <= words; i++)
        if (word[i] ~ /^(Admitted|Admit|admit|give_up|(Axiom|Parameter|Conjecture)s?)$/) {
            print FILENAME ", line " FNR ": " word[i] " is not allowed" > "/dev/stderr"
            found = 1
        }
}

END { exit found }
