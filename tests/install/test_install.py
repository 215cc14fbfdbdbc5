"""Installs the project in the ways that users do. Needs the network, and a finished `make build`."""

import shutil

import pytest

from environments import (
    CHECKOUT,
    TOOLS,
    conda_environment,
    copy_of_the_checkout,
    create_with_conda,
    pypi_environment,
)

OLDER, NEWER = "8.5.2", "8.6.1"
CMAKE = TOOLS / "bin" / "cmake"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return copy_of_the_checkout(tmp_path_factory.mktemp("source") / "clusterpair")


@pytest.fixture
def folder(tmp_path):
    """Environments are too large to leave behind."""
    yield tmp_path.resolve()
    shutil.rmtree(tmp_path)


def test_pip_through_an_upgrade_of_openmm(source, folder):
    venv = pypi_environment(folder, OLDER)
    venv.pip("install", "--no-cache-dir", f"git+{source.as_uri()}")
    venv.assert_works_with(OLDER)

    venv.pip("install", "--no-compile", f"openmm=={NEWER}")
    plain_import = venv.try_to_run(venv.python, "-c", "import openmm")
    assert (plain_import.returncode, plain_import.stderr) == (0, "")
    refusal = f"built for OpenMM {OLDER}, but this is OpenMM {NEWER}"
    refused = venv.try_to_run(venv.python, "-c", "import clusterpair")
    assert refused.returncode == 1 and refused.stderr.count(refusal) == 1 and "pip install" in refused.stderr
    assert refusal in venv.try_to_run(venv.python, "-c", "import openmm", OPENMM_CLUSTERPAIR="1").stderr

    wheel = venv.build_wheel(source)
    venv.pip("install", "--force-reinstall", "--no-deps", wheel)
    venv.assert_works_with(NEWER)

    conda = conda_environment(folder, NEWER)
    conda.pip("install", wheel)
    conda.assert_works_with(NEWER)

    for environment in (venv, conda):
        environment.pip("uninstall", "--yes", "openmm-clusterpair")
        assert not list(environment.prefix.rglob("*ClusterPair*"))


def build_outside(environment, project):
    """Returns the build folder."""
    source, build = (environment.prefix.parent / f"{project.name}-{part}" for part in ("source", "build"))
    shutil.copytree(project, source)
    compiler = f"-DCMAKE_CXX_COMPILER={TOOLS / 'bin' / 'c++'}"  # no older than the library's
    environment.run(CMAKE, "-S", source, "-B", build, compiler, f"-DCMAKE_PREFIX_PATH={environment.prefix}")
    environment.run(CMAKE, "--build", build)
    return build


def test_programs_against_a_cmake_install(folder):
    conda = conda_environment(folder, NEWER)
    conda.run(CMAKE, "--install", CHECKOUT / "build", "--prefix", conda.prefix)

    program = build_outside(conda, CHECKOUT / "examples" / "c") / "salt_crystal"
    libraries = conda.run("ldd", program).splitlines()
    assert [str(conda.prefix) in line for line in libraries if "libOpenMM" in line] == [True, True]
    output = conda.run(program, POCL_WORK_GROUP_METHOD="cbs")
    assert '"engine": "clusterpair"' in output and "Madelung constant: 1.7475" in output

    program = build_outside(conda, CHECKOUT / "tests" / "install" / "program") / "own_platform"
    refused = conda.try_to_run(program)
    assert refused.returncode == 1 and "the plugin is not registered" in refused.stderr
    numbers = conda.run(conda.python, "-m", "clusterpair", "run", "--require-engine", program).split()[-3:]
    assert [*map(float, numbers)] == pytest.approx([138.93546 / 100, 3 - 1, 3 - 1], rel=1e-5)

    conda.run(program.with_name("ensemble_cpp"), POCL_WORK_GROUP_METHOD="cbs")
    output = conda.run(program.with_name("ensemble_c"), POCL_WORK_GROUP_METHOD="cbs")
    assert output.count('"batch": 0') == 2 and output.split()[-2:] == ["1.100", "2.400"]


@pytest.mark.exhaustive
@pytest.mark.parametrize("route", ["folder", "wheel", "git"])
@pytest.mark.parametrize("version", [OLDER, NEWER])
@pytest.mark.parametrize("create", [pypi_environment, conda_environment], ids=["pypi", "conda"])
def test_every_route(source, folder, create, version, route):
    environment = create(folder, version)
    if route == "wheel":
        environment.pip("install", environment.build_wheel(source))
    else:
        environment.pip(
            "install", "--no-cache-dir", source if route == "folder" else f"git+{source.as_uri()}"
        )
    environment.assert_works_with(version)


@pytest.mark.exhaustive
def test_pip_adds_openmm_where_there_is_none(source, folder):
    venv = pypi_environment(folder)
    venv.pip("install", source)
    venv.assert_works_with(venv.run(venv.python, "-c", "import openmm; print(openmm.__version__)").strip())


@pytest.mark.exhaustive
def test_conda_recipe(source, folder):
    """The recipe's own test runs `check`."""
    builder = create_with_conda(folder, "rattler-build")
    builder.run(
        *("rattler-build", "build", "--recipe", source / "packaging" / "conda", "--channel", "conda-forge"),
        *("--variant", f"openmm={NEWER}", "--variant", "python=3.12", "--output-dir", folder / "output"),
    )
    assert len(list(folder.glob("output/linux-*/openmm-clusterpair-*.conda"))) == 1
