# The test programs that need no server.  scripts/test runs this from the top directory.
#
# t/unit/NAME_test.c and t/fuzz/NAME_fuzz.c each have a fragment beside them, NAME_test.mk or
# NAME_fuzz.mk, which may set, with that same prefix:
#
#   _SOURCES   the other files to compile, as paths from the top
#   _CFLAGS    extra compiler flags
#   _LIBS      extra linker flags
#   _VARIANTS  for a unit test, any of asan (the default), tsan, arm and manual
#
# A program is built as build/VARIANT/NAME/NAME, and run by the target run/VARIANT/NAME.

UNITS := $(basename $(notdir $(wildcard t/unit/*_test.c)))
FUZZERS := $(basename $(notdir $(wildcard t/fuzz/*_fuzz.c)))
FUZZ_SECONDS = 10
# With 0, each run picks a seed of its own.
FUZZ_SEED ?= 0

include $(wildcard t/unit/*.mk t/fuzz/*.mk)

FLAGS = -g1 -pthread -D_GNU_SOURCE -DSC_ASSERTIONS -Isrc -It/unit -idirafter t/include \
	-fno-strict-aliasing -Wall -Wextra -Wno-unused-parameter -Werror
SANITIZE = -fno-sanitize-recover=all -fno-omit-frame-pointer

asan_CC = gcc -O1 -fsanitize=address,undefined $(SANITIZE)
tsan_CC = gcc -O1 -fsanitize=thread
manual_CC = gcc -O2
# clang does not define __SANITIZE_ADDRESS__, by which the kernels know not to inline everything.
fuzz_CC = clang -O1 -fsanitize=fuzzer,address,undefined $(SANITIZE) -DKERNEL_COMPACT
arm_CC = aarch64-linux-gnu-gcc -O2 -static
ifneq ($(shell uname -m),aarch64)
arm_RUNNER = qemu-aarch64
endif

# The programs that have no flags of their own share their objects.
define shared_objects
build/$1/shared/%.o: %.c t/programs.mk
	@mkdir -p $$(@D)
	$$($1_CC) $$(FLAGS) -MMD -MP -c -o $$@ $$<
endef

$(foreach variant,asan tsan manual fuzz arm,$(eval $(call shared_objects,$(variant))))

# $(call program,VARIANT,NAME,DIRECTORY)
define program
$1_$2_OBJECTS := $$(patsubst %.c,build/$1/$$(if $$($2_CFLAGS),$2,shared)/%.o,\
	$$(sort $3/$2.c $$($2_SOURCES)))
build/$1/$2/$2: $$($1_$2_OBJECTS)
	@mkdir -p $$(@D)
	$$($1_CC) $$(FLAGS) $$($2_CFLAGS) -o $$@ $$^ $$($2_LIBS) -lm
build/$1/$2/%.o: %.c t/programs.mk $$(wildcard $3/$2.mk)
	@mkdir -p $$(@D)
	$$($1_CC) $$(FLAGS) $$($2_CFLAGS) -MMD -MP -c -o $$@ $$<
run/$1/$2: build/$1/$2/$2
-include $$($1_$2_OBJECTS:.o=.d)
RUNS += run/$1/$2
endef

list:
	@printf '%s\n' $(RUNS)

$(foreach name,$(UNITS),$(foreach variant,$(or $($(name)_VARIANTS),asan),\
	$(eval $(call program,$(variant),$(name),t/unit))))
$(foreach name,$(FUZZERS),$(eval $(call program,fuzz,$(name),t/fuzz)))

$(filter run/asan/% run/tsan/% run/arm/%,$(RUNS)):
	$($(notdir $(@D))_RUNNER) $<

$(filter run/manual/%,$(RUNS)):
	@echo "built $<; run it by hand"

# New inputs and findings go beside the program; the seeds are only read.
$(filter run/fuzz/%,$(RUNS)):
	@mkdir -p $(<D)/corpus
	$< -max_total_time=$(FUZZ_SECONDS) -timeout=60 -verbosity=0 -print_final_stats=1 \
		-seed=$(FUZZ_SEED) -artifact_prefix=$(<D)/ $(<D)/corpus \
		$(wildcard t/fuzz/seeds/$(@F:_fuzz=) t/fuzz/seeds/$(@F))

.PHONY: list $(RUNS)
.DELETE_ON_ERROR:
