# Needs only micromamba, mamba or conda. Everything else is installed into .env/.
CONDA_PROGRAM := $(shell CONDA="$(CONDA)" .ci/find-conda)
JOBS ?= $(shell nproc | awk '{ print ($$1 < 8 ? $$1 : 8) }')

export PATH := $(CURDIR)/.env/bin:$(PATH)
# With PoCL's default method the engine's forces are wrong, and OpenMM's own minimizer crashes.
export POCL_WORK_GROUP_METHOD := cbs

C_SOURCES = $(shell find cmake examples kernels platforms plugin tests -regex '.*\.\(c\|h\|cpp\|cl\)')

.PHONY: demo test test-engine test-python test-install test-exhaustive lint format install build configure clean
.NOTPARALLEL:

demo: install
	.env/bin/python examples/demo.py

test: test-engine test-python test-install

test-engine: build
	.env/bin/ctest --test-dir build --parallel $(JOBS) --output-on-failure

test-python: install
	.env/bin/pytest --numprocesses $(JOBS) --dist loadscope

# Installs the project in the ways that users do, into throw-away environments. Needs the network.
test-install: build
	CONDA="$(CONDA_PROGRAM)" .env/bin/pytest tests/install

test-exhaustive: build install
	CONDA="$(CONDA_PROGRAM)" .env/bin/pytest tests -m exhaustive
	CLUSTERPAIR_TEST_ALL_FLAVOURS=1 build/tests/clusterpair_engine_tests --gtest_brief=1 --gtest_filter='Flavours.*:Cards.*:Queries.*'

lint: build
	.env/bin/clang-format --dry-run --Werror $(C_SOURCES)
	.env/bin/python .ci/check_rooms.py .
	.env/bin/ruff check
	.env/bin/ruff format --check
	.env/bin/mypy
	.env/bin/run-clang-tidy -p build -j $(JOBS) -quiet -extra-arg=-isystem"$(CURDIR)/.env/include"

format: .env/.ready
	.env/bin/clang-format -i $(C_SOURCES)
	.env/bin/ruff format

install: configure
	.env/bin/cmake --build build --target OpenMMClusterPairPlugin OpenMMClusterPairPreload
	.env/bin/cmake --install build > build/install.log

build: configure
	.env/bin/cmake --build build

configure: .env/.ready
	.env/bin/cmake -S . -B build -G Ninja --log-level=WARNING -DOPENMM_DIR="$(CURDIR)/.env" \
	    -DCLUSTERPAIR_BUILD_TESTS=ON -DCLUSTERPAIR_PYTHON_DIR=lib/python3.12/site-packages

# Some versions of conda take `nodefaults` in the file for a channel, so a variable keeps their defaults out.
.env/.ready: environment.yml
	$(if $(CONDA_PROGRAM),,$(error Install micromamba, mamba or conda first: https://conda-forge.org/download/))
	@echo "Installing OpenMM and the tools into .env/. The first download takes a few minutes."
	env -u POCL_WORK_GROUP_METHOD CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true CONDA_DEFAULT_CHANNELS=conda-forge \
	    "$(CONDA_PROGRAM)" env $(if $(wildcard .env/conda-meta),update,create) \
	    --quiet --prefix "$(CURDIR)/.env" --file environment.yml
	touch $@

clean:
	rm -rf build
