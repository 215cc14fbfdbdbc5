"""Compile the engine's real programs for GPUs that need not be present, and print what each kernel takes.

Fails on an error, on a warning of clang's, on a kernel file that no program includes, and on a spill in a
pair kernel, a spread or a gather in single or mixed precision. .ci/kernels installs the compilers and runs
this.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# Programs share their helpers, and each uses only some.
CLANG = ["clang-22", "-x", "cl", "-Wall", "-Wundef", "-Werror", "-Wno-unused-function"]

# Cards of tests/support/cards.c, in a precision.
EVERY_CHANGE = ["h100-mixed", "minimal-double", "gfx90a-mixed", "gfx1100-single", "a770-single"]
BATCHED = {"pme", "step"}
MUST_NOT_SPILL = {"pairs", "spread", "gather", "collect"}
AMD_CARDS = {"gfx90a", "gfx1100"}
AMD_SPREAD_BYTES = 65536 // 4  # so that four work-groups share a compute unit
INTEL_CARDS = {"a770": "acm-g10", "iris_xe": "tgllp", "max1100": "pvc"}


@dataclass(frozen=True)
class Program:
    path: Path
    card: str
    label: str
    options: list[str]

    @staticmethod
    def read(path: Path) -> "Program":
        label, options = (line.removeprefix("// ") for line in path.read_text().splitlines()[:2])
        return Program(path, path.parent.name.split("-")[0], label, options.split())

    @property
    def must_not_spill(self) -> bool:
        # No force field has a formula as large as that of every operation.
        return "-DREAL_IS_DOUBLE=0" in self.options and not self.label.startswith("every operation")

    @property
    def is_batched(self) -> bool:
        return self.label.endswith(", batched")

    @property
    def is_worth_compiling(self) -> bool:
        """For a card. A batch changes only the kernels' heads, so a few stand for the rest."""
        return not self.is_batched or self.label.removesuffix(", batched") in BATCHED


@dataclass(frozen=True)
class Usage:
    kernel: str
    lanes: int
    registers: int  # AMD: those of a lane. Intel: the size of a thread's file.
    local_bytes: int
    spilled_bytes: int  # with arrays that did not fit in registers. AMD: of a lane. Intel: of a thread.


class CompilerError(Exception):
    pass


def run(command: list[str | Path], environment: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    if done.returncode != 0:
        raise CompilerError(f"{command[0]} failed\n" + done.stdout + done.stderr)
    return done.stdout


def clang(program: Program, *arguments: str) -> str:
    options = [option for option in program.options if not option.startswith(("-w", "-cl-nv-"))]
    if program.is_batched:  # Its parameters are variables. The plain program is checked for unused ones.
        options.append("-Wno-unused-variable")
    return run([*CLANG, *options, *arguments, program.path])


def field(text: str, pattern: str, default: int | None = None) -> int:
    found = re.search(pattern + r":\s+(\d+)", text)
    if found:
        return int(found[1])
    if default is None:
        raise CompilerError(f"The compiler's output has no {pattern}")
    return default


def check_syntax(program: Program) -> list[Usage]:
    target = "nvptx64-nvidia-nvcl" if program.card == "h100" else "spir64"
    extensions = "+all,-cl_khr_int64_base_atomics" if program.card == "minimal" else "+all"
    clang(program, "-target", target, "-fsyntax-only", "-Xclang", f"-cl-ext={extensions}")
    return []


def compile_for_amd(libraries: Path, program: Program) -> list[Usage]:
    target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={program.card}", "-mcode-object-version=5"]
    whole_program = [f"--rocm-device-lib-path={libraries}", "-mllvm", "-amdgpu-internalize-symbols"]
    # With this rule of its register coalescer, LLVM 22.1 crashes in one run of three on a minimizer's kernel.
    steady = ["-mllvm", "-terminal-rule=false"]
    assembly = clang(program, *target, *whole_program, *steady, "-O3", "-S", "-o", "-")
    usages = []
    for text in re.split(r"\n  - (?=\.a)", assembly.partition("amdhsa.kernels:")[2])[1:]:
        kernel = re.findall(r"\.symbol:\s+(\w+)\.kd", text)[0]
        code = assembly.split(f"\n{kernel}:")[1].partition(".Lfunc_end")[0]
        # The compiler may reserve a few bytes that no instruction touches.
        uses_stack = re.search(r"\s(scratch_|buffer_)(load|store)|s_swappc", code)
        usages.append(
            Usage(
                kernel=kernel,
                lanes=field(text, "wavefront_size"),
                registers=field(text, "vgpr_count"),
                local_bytes=field(text, "group_segment_fixed_size"),
                spilled_bytes=field(text, "private_segment_fixed_size") if uses_stack else 0,
            )
        )
    return usages


def compile_for_intel(ocloc: str, program: Program) -> list[Usage]:
    check_syntax(program)
    # Offline, ocloc 22.43 cannot read its own OpenCL 3.0 header for a card without images.
    options = " ".join(program.options)
    options = options.replace("CL3.0", "CL2.0") if program.card == "max1100" else options
    with tempfile.TemporaryDirectory() as folder:
        output = ["--format", "zebin", "-out_dir", folder, "-output", "program"]
        device = INTEL_CARDS[program.card]
        run([ocloc, "compile", "-file", program.path, "-device", device, "-options", options, *output])
        binary = next(Path(folder).glob("*.bin")).read_bytes().decode("latin-1")
    kernels = binary.partition("\nkernels:")[2].partition("\nkernels_misc_info:")[0]
    return [
        Usage(
            kernel=text.split()[0],
            lanes=field(text, "simd_size"),
            registers=field(text, "grf_count"),
            local_bytes=field(text, "slm_size", 0),
            spilled_bytes=sum(map(int, re.findall(r"usage:\s+\w+\s+size:\s+(\d+)", text))),
        )
        for text in kernels.split("\n  - name:")[1:]
        if "Intel_Symbol_Table" not in text.split()[0]
    ]


def attempt(compilers: dict[str, Callable[[Program], list[Usage]]], program: Program) -> list[Usage] | str:
    try:
        usages = compilers.get(program.card, check_syntax)(program)
    except CompilerError as error:
        return str(error)
    return usages if usages or program.card not in compilers else "The compiler's output names no kernel."


def write_programs(tests: Path, folder: Path) -> None:
    run([tests, "--gtest_filter=Programs.*"], {**os.environ, "CLUSTERPAIR_TEST_PROGRAMS": str(folder)})


def unreached_files(folder: Path) -> list[str]:
    reached = set()
    for path in folder.glob("*/*.cl"):
        reached.update(re.findall(r'#line 1 "(.*)"', path.read_text()))
    files = (f"{path.parent.name}/{path.name}" for path in ROOT.glob("kernels/**/*.cl"))
    return sorted(set(files) - reached)


def report(target: str, results: list[tuple[Program, list[Usage] | str]]) -> list[str]:
    print(f"\n{target}: {len(results)} programs")
    rows, failures = [], []
    for program, usages in results:
        if isinstance(usages, str):
            failures.append(f"{target}, {program.label}: {usages}")
            continue
        for use in usages:
            numbers = f"{use.lanes:6}{use.registers:11}{use.local_bytes:13}{use.spilled_bytes:15}"
            rows.append(f"{use.kernel:22}{program.label:26}{numbers}")
            if use.kernel in MUST_NOT_SPILL and use.spilled_bytes > 0 and program.must_not_spill:
                failures.append(f"{target}, {program.label}: {use.kernel} spills {use.spilled_bytes} bytes.")
            if use.kernel == "spread" and program.card in AMD_CARDS and use.local_bytes > AMD_SPREAD_BYTES:
                failures.append(f"{target}: spread takes {use.local_bytes} bytes of local memory.")
    if rows:
        print(
            f"{'kernel':22}{'for':26} lanes  registers  local bytes  spilled bytes", *sorted(rows), sep="\n"
        )
    return failures if results else [f"There is no target {target}."]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", default=EVERY_CHANGE, help="such as iris_xe-single, or all")
    parser.add_argument("--only", default="", help="only programs whose purpose matches this pattern")
    parser.add_argument("--tests", type=Path, default=ROOT / "build/tests/clusterpair_engine_tests")
    parser.add_argument("--rocm-libraries", type=Path, required=True, help="the folder that holds ocml.bc")
    parser.add_argument("--ocloc", default="ocloc", help="Intel's offline compiler")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--keep", type=Path, help="an empty folder to leave the programs in")
    arguments = parser.parse_args()
    compilers: dict[str, Callable[[Program], list[Usage]]] = {
        **dict.fromkeys(AMD_CARDS, partial(compile_for_amd, arguments.rocm_libraries)),
        **dict.fromkeys(INTEL_CARDS, partial(compile_for_intel, arguments.ocloc)),
    }
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(arguments.jobs) as pool:
        folder = arguments.keep or Path(scratch)
        write_programs(arguments.tests, folder)
        failures = [f"tests/engine/programs.c does not reach {name}." for name in unreached_files(folder)]
        everything = sorted(path.name for path in folder.iterdir())
        for target in everything if arguments.targets == ["all"] else arguments.targets:
            programs = map(Program.read, sorted(folder.glob(f"{target}/*.cl")))
            chosen = [program for program in programs if re.search(arguments.only, program.label)]
            if target.split("-")[0] in compilers and not arguments.only:
                chosen = [program for program in chosen if program.is_worth_compiling]
            results = pool.map(partial(attempt, compilers), chosen)
            failures += report(target, list(zip(chosen, results, strict=True)))
    sys.stdout.flush()
    print(*failures, sep="\n", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
