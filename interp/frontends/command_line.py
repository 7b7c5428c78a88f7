"""The actions and options of the `dostat` command line."""

import argparse
import os
import sys

from interp import __version__
from interp.frontends import grade

_ACTIONS = ("run", "check", "help", "kernel", *grade.ACTIONS)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="dostat",
        description="Run Stata-style do-files. `dostat FILE.do` is short for `dostat run FILE.do`,"
        " and `dostat` alone reads commands from the keyboard or a pipe.",
    )
    parser.add_argument("--version", action="version", version=f"dostat {__version__}")
    parser.set_defaults(act=_converse)
    actions = parser.add_subparsers(dest="action")
    _declare_run(actions.add_parser("run", help="run a do-file and print its log"))
    _declare_check(actions.add_parser("check", help="find a do-file's faults without running it"))
    _declare_help(actions.add_parser("help", help="describe a command or function"))
    _declare_kernel(actions.add_parser("kernel", help="set up the Jupyter kernel"))
    grade.declare_grading(actions)
    return parser


def _converse(_: argparse.Namespace) -> int:
    from interp.frontends.repl import run_repl

    return run_repl()


def _declare_run(run: argparse.ArgumentParser) -> None:
    run.set_defaults(act=_run)
    run.add_argument("file", metavar="FILE.do")
    run.add_argument("arguments", nargs="*", metavar="ARGS", help="the do-file's `1', `2' ...")
    run.add_argument("--keep-going", action="store_true", help="after an error, go on with the next command")
    run.add_argument(
        "--data",
        metavar="DIR",
        type=_folder,
        help="for a script from another machine: look here for files that are not where it says",
    )
    run.add_argument("--graphs", metavar="DIR", help="save every graph that is drawn in this folder, as PNG")
    run.add_argument("--html", metavar="FILE", type=_report, help="also write the run as one web page")
    run.add_argument(
        "--json",
        metavar="FILE",
        type=_report,
        nargs="?",
        const="-",
        help="write each command's stored results; with no FILE, print them in place of the log",
    )
    run.add_argument(
        "--scheduler", metavar="ADDRESS", help="send long resampling jobs to this Dask scheduler"
    )


def _run(options: argparse.Namespace) -> int:
    from interp.frontends.runner import run_file

    return run_file(
        options.file,
        options.arguments,
        keep_going=options.keep_going,
        data=options.data,
        scheduler=options.scheduler,
        graphs=options.graphs,
        html=options.html,
        json=options.json,
    )


def _declare_check(check: argparse.ArgumentParser) -> None:
    check.set_defaults(act=_check)
    check.add_argument("files", nargs="+", metavar="FILE.do")


def _check(options: argparse.Namespace) -> int:
    from interp.frontends.checker import check_files

    return check_files(options.files)


def _declare_help(help_: argparse.ArgumentParser) -> None:
    help_.set_defaults(act=_help)
    help_.add_argument("topic", nargs="*", metavar="TOPIC")


def _help(options: argparse.Namespace) -> int:
    from interp.frontends.runner import run_command

    return run_command(" ".join(["help", *options.topic]))


def _declare_kernel(kernel: argparse.ArgumentParser) -> None:
    kernel.set_defaults(act=_kernel)
    steps = kernel.add_subparsers(dest="step", required=True)
    install = steps.add_parser("install", help="make the kernel appear in Jupyter")
    where = install.add_mutually_exclusive_group()
    where.add_argument("--user", action="store_true", help="for this user (the default)")
    where.add_argument("--prefix", metavar="DIR", help="under DIR/share/jupyter")
    where.add_argument(
        "--sys-prefix", dest="prefix", action="store_const", const=sys.prefix, help="for this environment"
    )
    steps.add_parser("start", help="what Jupyter runs").add_argument("connection_file")


def _kernel(options: argparse.Namespace) -> int:
    try:
        from interp.frontends import kernel
    except ModuleNotFoundError as fault:
        sys.exit(f"dostat: the kernel needs {fault.name}; run pip install 'dostat[jupyter]'")
    if options.step == "start":
        kernel.start(options.connection_file)
        return 0
    try:
        print(f"Installed the dostat kernel in {kernel.install(options.prefix)}")
    except OSError as fault:
        sys.exit(f"dostat: could not install the kernel: {fault}")
    return 0


def _folder(name: str) -> str:
    if not os.path.isdir(name):
        raise argparse.ArgumentTypeError(f"{name} is not a folder")
    return name


def _report(name: str) -> str:
    """Checked before the run, which may be long."""
    if os.path.isdir(name) or name.lower().endswith((".do", ".ado", ".dta")):
        raise argparse.ArgumentTypeError(f"will not write a report over {name}")
    _folder(os.path.dirname(name) or ".")
    return name


def dispatch(words: list[str]) -> int:
    if words and words[0] not in (*_ACTIONS, "-h", "--help", "--version"):
        words = ["run", *words]
    options, rest = _parser().parse_known_args(words)
    if unknown := [word for word in rest if word.startswith("--") or options.action != "run"]:
        _parser().error(f"unrecognized arguments: {' '.join(unknown)}")
    if rest:  # the do-file's arguments may look like options, as -5 does
        options.arguments += rest
    status: int = options.act(options)
    return status
