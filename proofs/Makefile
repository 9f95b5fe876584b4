# `make` compiles every proof, checks values.csv, and fails if anything is assumed.
# It needs Coq and MathComp: Debian's coq and libcoq-mathcomp-ssreflect.

LIBRARY := -Q . NPI
SOURCES := $(filter-out Values.v,$(patsubst ./%,%,$(shell find . -name '*.v' ! -name '.*')))
OBJECTS := $(SOURCES:.v=.vo) Values.vo
MODULES := $(addprefix NPI.,$(subst /,.,$(OBJECTS:.vo=)))

.PHONY: all clean
.DELETE_ON_ERROR:

all: assumptions.log
	@echo "All proofs and all rows of values.csv are checked, with no axioms."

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
	rm -f Values.v .depend assumptions.log
	find . -type f \( -name '*.vo' -o -name '*.vo[ks]' -o -name '*.glob' -o -name '.*.aux' \
	  -o -name '.*.cache' \) -delete

ifneq ($(MAKECMDGOALS),clean)
include .depend
endif
