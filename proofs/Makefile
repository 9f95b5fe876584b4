# `make` compiles every proof, checks values.csv and computed/, and fails if anything is assumed.
# `make tables` writes computed/ anew, after a change to Computed.v.
# It needs Coq and MathComp: Debian's coq and libcoq-mathcomp-ssreflect.

LIBRARY := -Q . NPI
SOURCES := $(filter-out Values.v,$(patsubst ./%,%,$(shell find . -name '*.v' ! -name '.*')))
OBJECTS := $(SOURCES:.v=.vo) Values.vo
MODULES := $(addprefix NPI.,$(subst /,.,$(OBJECTS:.vo=)))

.PHONY: all tables clean
.DELETE_ON_ERROR:

# Computed.v leaves each table in computed/, as a list of quoted rows.
ROWS_OF := awk -F '"' '{ for (i = 2; i < NF; i += 2) print $$i }'

all: assumptions.log
	@for name in $$(ls computed | cut -d . -f 1 | uniq); do \
	  $(ROWS_OF) computed/$$name.out | diff --strip-trailing-cr computed/$$name.csv - \
	    || { echo "computed/$$name.csv is not what Coq computes."; exit 1; }; \
	done
	@echo "All proofs and all tables are checked, with no axioms."

tables: Computed.vo
	for printed in computed/*.out; do $(ROWS_OF) $$printed > $${printed%.out}.csv; done

# coqc accepts Admitted and Axiom, so the sources are searched for them. Then coqchk checks the
# compiled files again, with every library they load, and lists what they assume under four
# headings. All four must be empty.
assumptions.log: $(OBJECTS) assumptions.awk Makefile
	awk -f assumptions.awk $(SOURCES)
	coqchk -silent -o $(LIBRARY) $(MODULES) > $@ 2>&1 || { cat $@; exit 1; }
	@awk '/^\* / && !/: <none> *$$/ && !/Set is predicative/ { assumed = 1 } \
	      /^\* Axioms: <none>/ { clean = 1 } END { exit assumed || !clean }' $@ \
	  || { cat $@; echo "The proofs rest on the assumptions listed above."; exit 1; }

%.vo: %.v
	coqc -q -noglob -w -notation-overridden,+local-declaration $(LIBRARY) $<

Values.v: values.csv values.awk
	awk -f values.awk values.csv > $@

Values.vo: Table.vo

.depend: $(SOURCES)
	coqdep $(LIBRARY) $(SOURCES) > $@

clean:
	rm -f Values.v .depend assumptions.log computed/*.out
	find . -type f \( -name '*.vo' -o -name '*.vo[ks]' -o -name '*.glob' -o -name '.*.aux' \
	  -o -name '.*.cache' \) -delete

ifneq ($(MAKECMDGOALS),clean)
include .depend
endif
