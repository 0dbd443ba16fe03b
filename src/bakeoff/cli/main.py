"""The arguments of each command. A command's module is imported only when it runs."""

import argparse
import sys
import warnings
from importlib import import_module
from pathlib import Path

from bakeoff import __version__
from bakeoff.errors import BakeoffError
from bakeoff.locations import built_in_studies
from bakeoff.runner.launch import collect_rarely


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="bakeoff", description="Compare models on tables.")
    top.add_argument("--version", action="version", version=f"bakeoff {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    study = f"a study file, or one of: {', '.join(built_in_studies())}"

    def command(name: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=summary, epilog=epilog, allow_abbrev=False
        )

    init = command(
        "init",
        "Write a commented study for your table.",
        "Options from --positive on set the data set's key of the same name.",
    )
    init.add_argument(
        "table", help="a file such as CSV, Excel, Parquet or SPSS, a URL, or an id such as uci:697"
    )
    init.add_argument("--target", required=True, metavar="COLUMN", help="the column to predict")
    init.add_argument(
        "-o", "--output", type=Path, default=Path("study.yaml"), help="default: study.yaml"
    )
    init.add_argument("--force", action="store_true", help="replace the study file if it exists")
    init.add_argument(
        "--task", choices=["classification", "regression"], help="default: from the target"
    )
    init.add_argument("--metric", metavar="NAME", help="to tune on; default: from the target")
    init.add_argument(
        "--effort",
        choices=["quick", "standard", "thorough"],
        default="standard",
        help="how hard to search; default: standard",
    )
    init.add_argument("--test", metavar="TABLE", help="a second table, to validate on")
    for key in ("positive", "unlabelled"):
        init.add_argument(f"--{key}", nargs="+", action="extend", metavar="LABEL")
    for key in ("columns", "drop", "keep", "categorical", "subgroups"):
        init.add_argument(f"--{key}", nargs="+", action="extend", metavar="COLUMN")
    for key in ("group", "time"):
        init.add_argument(f"--{key}", metavar="COLUMN")
    init.add_argument("--above", type=median_or_number, metavar="VALUE")
    for key in ("blocks", "sample"):
        init.add_argument(f"--{key}", type=int, metavar="N")
    init.add_argument("--repeats", choices=["together", "near", "split"])
    _reading_options(init)

    check = command("check", "Validate a study and its data, and audit it for leaks.")
    check.add_argument("study", help=study)

    run = command(
        "run",
        "Run a study, or whatever part of it an edit changed.",
        (
            "Other options go to Snakemake: -n says what would run and why, --cores N limits "
            "the cores, --profile slurm submits to a cluster, and --verbose shows Snakemake's "
            "own output."
        ),
    )
    run.add_argument("study", help=study)

    predict = command("predict", "Score new rows with a study's recommended model.")
    predict.add_argument("study", help=study)
    predict.add_argument("table", type=Path, help="the new rows, with the same column names")
    predict.add_argument("-o", "--output", type=Path, required=True, metavar="OUT.csv")
    predict.add_argument("--id", metavar="COLUMN", help="write only this column and the prediction")
    _reading_options(predict)

    export = command("export", "Write a study's recommended model to a folder, to hand over.")
    export.add_argument("study", help=study)
    export.add_argument("-o", "--output", type=Path, required=True, metavar="FOLDER")
    for each in (predict, export):
        each.add_argument(
            "--dataset", metavar="NAME", help="or NAME/VARIANT; needed if there are several"
        )
        each.add_argument("--model", metavar="NAME", help="default: the recommended one")

    clean = command("clean", "Remove the stored files that a study no longer uses.")
    clean.add_argument("study", help=study)
    return top


def median_or_number(text: str) -> str | float:
    return text if text == "median" else float(text)


def _reading_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--missing", nargs="+", action="extend", metavar="LABEL")
    command.add_argument("--sheet", metavar="NAME")
    command.add_argument("--decimal", choices=[".", ","], metavar="MARK")
    command.add_argument("--encoding", metavar="NAME")
    command.add_argument("--first-year", type=int, metavar="YEAR")
    for switch in ("--dayfirst", "--header", "--merge-spellings"):
        command.add_argument(switch, action=argparse.BooleanOptionalAction)


def main(argv: list[str] | None = None) -> None:
    top, argv = parser(), sys.argv[1:] if argv is None else argv
    arguments, options = top.parse_known_args(argv)
    if options and arguments.command != "run":
        top.error(f"unrecognized arguments: {' '.join(options)}")
    if (
        arguments.command == "run"
        and argv[1] != arguments.study
        and argv[1] not in ("-n", "--dry-run")
    ):
        top.error("name the study first: bakeoff run STUDY [options]")
    arguments.options = options
    collect_rarely()
    warnings.simplefilter("ignore", FutureWarning)  # a library's plans are not the user's to mend
    try:
        import_module(f"bakeoff.cli.{arguments.command}").main(arguments)
    except BakeoffError as error:
        sys.exit(str(error))
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        sys.exit(141)
    except OSError as error:
        sys.exit(f"{error.filename or 'Error'}: {error.strerror or error}.")
    except KeyboardInterrupt:
        sys.exit(130)
