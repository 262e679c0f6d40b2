"""The manual's links lead somewhere, and its code runs against an installation.

A block of `text` right after a program is what that program prints.
"""

import os
import re
import shlex
import sys
from pathlib import Path

import pytest
from support import launcher, require, run

ROOT = Path(__file__).parents[3]
BUILD = Path(os.environ.get("BRICKFFT_TEST_BUILD", ROOT / "build")).resolve()
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md")), ROOT / "clients/tests/README.md"]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.M | re.S)
COMPILERS = {"c": ["cc", "-std=c11"], "fortran": ["gfortran"]}
COMPILERS_WITH_MPI = {"c": ["mpicc", "-std=c11"], "fortran": ["mpifort"]}


def blocks(*languages):
    return [
        pytest.param(*found.groups(), id=f"{page.stem}-{number}")
        for page in PAGES
        for number, found in enumerate(BLOCK.finditer(page.read_text()))
        # Programs that need PyTorch or JAX are run by the tests in ../frameworks.
        if found[1] in languages and (page.stem, found[1]) != ("python-frameworks", "python")
    ]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    require((BUILD / "CMakeCache.txt").exists(), "BRICKFFT_TEST_BUILD names no build")
    folder = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", BUILD, "--prefix", folder)
    return folder


def anchors(page):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_languages(page):
    text = page.read_text()
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", BLOCK.sub("", text)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    for language, _, _ in BLOCK.findall(text):
        assert language in ("", "sh", "cmake", "python", *COMPILERS)


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert not [page for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme]


@pytest.mark.parametrize(("language", "code", "printed"), blocks("c", "fortran", "python"))
def test_programs(language, code, printed, prefix, tmp_path):
    uses_mpi = "MPI" in code
    (libraries,) = prefix.glob("lib*")
    variables = {"LD_LIBRARY_PATH": str(libraries)}
    source = tmp_path / f"app.{ {'c': 'c', 'fortran': 'f90', 'python': 'py'}[language] }"
    source.write_text(code)
    command = [sys.executable, source]
    if language != "python":
        package = "-fortran" if language == "fortran" else "-mpi" if uses_mpi else ""
        query = "pkg-config", "--cflags", "--libs", f"brickfft{package}"
        flags = shlex.split(run(*query, PKG_CONFIG_PATH=str(libraries / "pkgconfig")))
        if "hip/" in code:
            flags += ["-D__HIP_PLATFORM_AMD__", "-lamdhip64"]
            variables = {
                "LD_LIBRARY_PATH": f"{BUILD / 'simulator'}:{libraries}",
                "BFFT_SIM_DEVICES": "2",
                "BFFT_CACHE_DIR": str(tmp_path),
            }
        command = [tmp_path / "app"]
        compiler = (COMPILERS_WITH_MPI if uses_mpi else COMPILERS)[language]
        run(*compiler, "-Wall", "-Werror", source, "-o", *command, *flags, "-lm")
    output = run(*(launcher(2) if uses_mpi else ()), *command, **variables)
    assert output == printed if printed else output


@pytest.mark.parametrize(("language", "code", "printed"), blocks("cmake"))
def test_projects(language, code, printed, prefix, tmp_path):
    source, example = ("app.f90", "fortran") if "app.f90" in code else ("app.c", "c")
    _, program, wanted = blocks(example)[0].values
    (tmp_path / source).write_text(program)
    (tmp_path / "CMakeLists.txt").write_text(code)
    # The checkout may be on any branch, or on none.
    repository, build = tmp_path / "brickfft.git", tmp_path / "build"
    run("git", "clone", "--quiet", "--bare", ROOT, repository)
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    run("git", "-C", repository, "update-ref", "refs/heads/main", commit)
    settings = {
        "CMAKE_PREFIX_PATH": prefix,
        "BRICKFFT_URL": f"file://{repository}",
        "BUILD_TESTING": "ON",
        # No other build of the bench has MPI and lacks OpenMP.
        "CMAKE_DISABLE_FIND_PACKAGE_OpenMP": "ON",
    }
    run("cmake", "-S", tmp_path, "-B", build, *(f"-D{k}={v}" for k, v in settings.items()))
    # One of the projects builds the whole library, which takes minutes on a slow machine.
    run("cmake", "--build", build, "--parallel", str(os.cpu_count()), timeout=1200)
    assert run(*(launcher(2) if "MPI" in program else ()), build / "app") == wanted
    assert not list(build.glob("**/clients/**/CMakeFiles"))
    cache = (build / "CMakeCache.txt").read_text()
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache
    assert "BUILD_SHARED_LIBS" not in cache


@pytest.mark.parametrize(("language", "code", "printed"), blocks("sh"))
def test_shell_commands_parse(language, code, printed):
    run("bash", "-n", "-c", code)
