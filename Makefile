.DEFAULT_GOAL := help
.PHONY: help build build-all test test-unit test-e2e test-all
.PHONY: chaos chaos-simulation chaos-processes upgrade-test migrate-test format generate demo up down clean
.PHONY: bench bench-flood bench-replay bench-scale bench-scheduler
.PHONY: e2e-pods e2e-kind e2e-k3s e2e-fleet e2e-operators
.PHONY: images image-tars check-images dist bench-agent
.NOTPARALLEL:

MVN ?= mvn
MAVEN := $(MVN) --batch-mode --no-transfer-progress
# Builds modules that do not depend on each other at the same time.
PARALLEL := --threads 2
# Unlike --quiet, this still shows the compiler warnings that fail a build.
QUIET := -Dorg.slf4j.simpleLogger.defaultLogLevel=warn

JAVA := "$(if $(JAVA_HOME),$(JAVA_HOME)/bin/)java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1
# The home of the JDK that a benchmark runs the programs on. The images have JDK 25.
RUNTIME ?= $(JAVA_HOME)
ON_RUNTIME := "$(if $(RUNTIME),$(RUNTIME)/bin/)java" -XX:+UseSerialGC -XX:TieredStopAtLevel=1
SANDBOX_JAR := target/sandbox/fairlead-sandbox.jar
E2E := -cp e2e/target/fairlead-e2e.jar
BENCH := -cp bench/target/fairlead-bench.jar
# A sandbox that is up runs from a copy, which can stop it whatever has become of the build.
RUNNING_JAR := .sandbox/build/$(SANDBOX_JAR)

VERSION := $(shell sed -n 's/^appVersion: //p' deploy/charts/fairlead-manager/Chart.yaml)
REGISTRY ?=
TAG ?= $(VERSION)
BASE_IMAGE ?= eclipse-temurin:25-jre
PLATFORMS ?= linux/amd64,linux/arm64
ARCH ?= $(shell uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
# Allows a registry without TLS.
INSECURE ?= false
# Gives the images their ahead-of-time caches, from a training run.
AOT ?= true
JIB = $(MAVEN) $(QUIET) --projects manager --also-make package -Dmaven.test.skip=true \
	-Dimage.prefix=$(if $(REGISTRY),$(REGISTRY)/) -Dimage.tag=$(TAG) \
	-Djib.from.image=$(BASE_IMAGE) -Djib.allowInsecureRegistries=$(INSECURE)
NEED_REGISTRY = $(if $(REGISTRY),,$(error Name a registry, as in: make $@ REGISTRY=registry.example.com/fairlead))

# Tests to run in place of all, in Surefire's syntax: SimulationTest, 'Quota*Test' or 'StopIT#deleting*'.
TEST ?=
# The modules that test-unit runs, each with the modules that it depends on.
MODULES ?= manager,cli
# The tags of the tests that are left to test-all.
FAST_ONLY := -DexcludedGroups=slow,harness
# test-unit also leaves out the tests that take some seconds.
UNIT_ONLY := $(FAST_ONLY),medium
NO_MATCH_IS_FINE := -Dsurefire.failIfNoSpecifiedTests=false
# For long runs, which do repay the optimizing compiler.
FULL_JIT := -DargLine=-XX:+UseSerialGC

KUBECONFIGS ?=
JOB_IMAGE ?= busybox:1.37
# A regular expression for the scenarios' class names.
ONLY ?= .*
ON_BACKEND = $(JAVA) -Dfairlead.backend=$(1) "-Dfairlead.kubeconfigs=$(KUBECONFIGS)" -Dfairlead.jobImage=$(JOB_IMAGE) \
	-cp "e2e/target/test-classes:e2e/target/classes:$$(cat e2e/target/test.classpath)"
SCENARIOS = $(ON_BACKEND) org.junit.platform.console.ConsoleLauncher @e2e/scenarios.args --include-tag=portable \
	'--include-classname=.*\.($(ONLY))' --reports-dir=e2e/target/$(1)/reports

SEEDS ?= 10000
JOBS ?= 500
SEED ?= 1

# The commit of the last release, and a built checkout of it.
RELEASE ?= e2c754d
RELEASED ?= target/released-$(RELEASE)

WORKERS ?= 3
BURST ?= 300
# In seconds.
WARM_UP ?= 120
DAYS ?= 7
SCALE_SIZES := small,tenth,full
# Options for JMH, such as: -p policy=preemption -prof jfr
JMH ?=

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

build: ## Build the programs into dist/bin
	@echo "Building Fairlead"
	@$(MAVEN) $(QUIET) $(PARALLEL) --projects cli,sandbox --also-make package -Dmaven.test.skip=true

# Also builds the chaos run, the upgrade test and the benchmarks.
build-all:
	@echo "Building Fairlead and its tools"
	@$(MAVEN) $(QUIET) $(PARALLEL) package -Dmaven.test.skip=true

test-unit: ## Run the product's fast unit tests, or those that TEST names, without lint
	$(MAVEN) $(PARALLEL) --projects $(MODULES) --also-make test -Dnolint -Dfairlead.seeds=4 \
		$(if $(TEST),'-Dtest=$(TEST)' $(NO_MATCH_IS_FINE),$(UNIT_ONLY))

test-e2e: ## Run the end-to-end tests that TEST names, or all of them
	$(MAVEN) $(PARALLEL) --projects e2e --also-make verify -Dspotless.check.skip -Dtest=none $(NO_MATCH_IS_FINE) \
		$(if $(TEST),'-Dit.test=$(TEST)')

test: ## Check format, lint and layers, and run the unit and end-to-end tests that are not slow
	$(MAVEN) $(PARALLEL) verify $(FAST_ONLY) -Dfairlead.seeds=36

test-all: ## The same with the slow tests, the tests of the harness, and longer searches
	$(MAVEN) $(PARALLEL) verify -Dfairlead.seeds=300 -Djqwik.tries.default=500

images: ## Push both images to REGISTRY, each as one TAG for amd64 and arm64
	@$(NEED_REGISTRY)
	@$(MAKE) --no-print-directory build-all
	@AOT=$(AOT) deploy/images.sh build $(PLATFORMS) $(JIB)
	@echo "Pushed $(REGISTRY)/fairlead-manager:$(TAG) and $(REGISTRY)/fairlead-agent:$(TAG) for $(PLATFORMS)"

image-tars: build-all ## Write both images for one ARCH to target/images, to load into a node
	@mkdir -p target/images
	@AOT=$(AOT) deploy/images.sh buildTar linux/$(ARCH) $(JIB)
	@ls target/images/*.tar

check-images: ## Pull the images from REGISTRY, and start each program on each platform
	@$(NEED_REGISTRY)
	@INSECURE=$(INSECURE) deploy/check-image.sh $(PLATFORMS) $(REGISTRY)/fairlead-manager:$(TAG)
	@INSECURE=$(INSECURE) deploy/check-image.sh $(PLATFORMS) $(REGISTRY)/fairlead-agent:$(TAG)

bench-agent: build-all ## Measure the agent's memory and start on workers of the SIZES given, and the CLI's speed (Linux)
	@$(ON_RUNTIME) $(BENCH) fairlead.bench.agent.AgentBench $(or $(SIZES),small large)

dist: build ## Pack the programs, charts, manifests, docs and demo into target/fairlead-VERSION.tar.gz
	@deploy/archive.sh $(VERSION)

chaos: chaos-simulation chaos-processes ## Check the promises under faults, simulated and on real processes

chaos-simulation: ## Its first half: the simulation, with SEEDS seeds
	@echo "Simulating $(SEEDS) seeds"
	@$(MAVEN) $(QUIET) --projects manager --also-make test -Dtest=SimulationTest \
		$(NO_MATCH_IS_FINE) $(FULL_JIT) -Dfairlead.seeds=$(SEEDS)

chaos-processes: build-all ## Its second half: JOBS jobs through a sandbox, under the faults that SEED picks
	@$(JAVA) -Dfairlead.jobs=$(JOBS) -Dfairlead.seed=$(SEED) $(E2E) fairlead.e2e.chaos.Chaos

upgrade-test: build-all $(RELEASED)/dist/bin/fairlead-manager ## Upgrade a sandbox from the last release to this build, under running jobs
	@$(JAVA) "-Dfairlead.released=$(RELEASED)" $(E2E) fairlead.e2e.upgrade.Upgrade

migrate-test: ## Move a live MultiKueue over and back, with the Kueue that KUEUE and KUEUE_MANIFESTS name (Linux)
	@$(if $(KUEUE),,$(error Name Kueue's program and manifests, as in: make $@ KUEUE=bin/manager KUEUE_MANIFESTS=manifests.yaml))
	@$(MAKE) --no-print-directory backend-sandbox
	@$(call ON_BACKEND,sandbox) "-Dfairlead.kueue=$(KUEUE)" "-Dfairlead.kueueManifests=$(KUEUE_MANIFESTS)" \
		org.junit.platform.console.ConsoleLauncher @e2e/scenarios.args --include-tag=kueue \
		'--include-classname=.*IT' --reports-dir=e2e/target/migration/reports

target/released-%/dist/bin/fairlead-manager:
	@git cat-file -e '$*^{commit}' || { echo "This clone lacks commit $*. Run git fetch --unshallow, or set RELEASED to a built checkout of it."; exit 1; }
	@rm -rf target/released-$* && mkdir -p target/released-$*
	@git archive $* | tar -x -C target/released-$*
	@$(MAKE) --no-print-directory -C target/released-$* build

bench: build-all ## Measure throughput and placement, beside the Kueue that KUEUE and KUEUE_MANIFESTS name
	@$(ON_RUNTIME) $(foreach v,WORKERS BURST WARM_UP SEED ONLY KUEUE KUEUE_MANIFESTS,'-Dfairlead.bench.$(v)=$($(v))') \
		$(BENCH) fairlead.bench.dispatch.DispatchBench

bench-flood: build-all ## Time an urgent job while another team floods the hub with JOBS and LARGE_JOBS, and measure their heap
	@$(JAVA) $(BENCH) fairlead.bench.flood.FloodBench $(or $(JOBS),3000) $(or $(LARGE_JOBS),40)

bench-replay: build-all ## Replay DAYS of training jobs through the scheduler on a fake clock, with backfill on and off
	@$(JAVA) -XX:TieredStopAtLevel=4 $(foreach v,SEED DAYS ONLY,'-Dfairlead.bench.$(v)=$($(v))') \
		$(BENCH) fairlead.bench.replay.ReplayBench

bench-scale: build-all ## Measure the manager with up to 100 simulated clusters and 50,000 queued jobs, at each of SIZES
	@$(JAVA) -Dfairlead.bench.SEED=$(SEED) -Dfairlead.bench.SIZES=$(or $(SIZES),$(SCALE_SIZES)) \
		'-Dfairlead.bench.ONLY=$(ONLY)' $(BENCH) fairlead.bench.scale.ScaleBench

bench-scheduler: build-all ## Measure the scheduler alone on such a fleet, with JMH
	@$(JAVA) $(BENCH) org.openjdk.jmh.Main -foe true $(JMH)

format: ## Format the Java sources
	@$(MAVEN) $(QUIET) spotless:apply

generate: ## Rewrite the files that are generated from the code and the charts
	@$(MAVEN) $(QUIET) test -Dtest=CrdsTest,DerivedFilesTest,PlainManifestsTest \
		$(NO_MATCH_IS_FINE) -Dfairlead.generate

demo: build ## Run example jobs through a sandbox, show where they landed, and clean up
	@$(JAVA) -jar $(SANDBOX_JAR) demo

up: build ## Start a sandbox that stays, with kubeconfigs in .sandbox/
	@$(JAVA) -jar $(SANDBOX_JAR) up

down: ## Stop that sandbox
	@if [ -f $(RUNNING_JAR) ]; then $(JAVA) -jar $(RUNNING_JAR) down; else echo "No sandbox is up."; fi

clean: down ## Stop the sandbox and remove everything that was built
	rm -rf dist .sandbox target */target

e2e-pods: ## Install the charts on real nodes in Linux namespaces and run the portable scenarios (needs root)
	@bash -c '. e2e/pods/machine.sh && require_a_suitable_machine'
	@$(MAKE) --no-print-directory backend-pods image-tars
	@e2e/pods/run.sh $(call SCENARIOS,pods)

e2e-kind: backend-kind image-tars ## The same on kind clusters (needs Docker and kind)
	@$(call SCENARIOS,kind)

e2e-k3s: backend-k3s image-tars ## The same on k3s in Testcontainers (needs Docker)
	@$(call SCENARIOS,k3s)

e2e-fleet: backend-fleet ## Run the portable scenarios on the fleet whose kubeconfigs are in the directory KUBECONFIGS
	@$(call SCENARIOS,fleet)

e2e-operators: ## Run each kind's life cycle against the real operators in the directory OPERATORS (Linux)
	@$(if $(OPERATORS),,$(error Name a directory of programs and manifests, as in: make $@ OPERATORS=../operators))
	@$(MAKE) --no-print-directory backend-sandbox
	@e2e/operators/run.sh $(call ON_BACKEND,sandbox) "-Dfairlead.operators=$(abspath $(OPERATORS))" \
		org.junit.platform.console.ConsoleLauncher @e2e/scenarios.args --include-tag=operators \
		'--include-classname=.*\.($(ONLY))' --reports-dir=e2e/target/operators/reports

# Builds the scenarios, and fails early with whatever the back end lacks.
backend-%:
	@echo "Building Fairlead and its scenarios"
	@$(MAVEN) $(QUIET) package -DskipTests dependency:build-classpath -Dmdep.outputFile=target/test.classpath
	@$(call ON_BACKEND,$*) fairlead.e2e.backend.Backend
