"""The command `heapreel-fleet`. Its exit statuses are those of `heapreel`."""

import argparse
import json
import signal
import sys
import warnings
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import NamedTuple

from distributed import Client

import heapreel
from heapreel import _native, fleet
from heapreel._tables import ALL
from heapreel.fleet import text
from heapreel.fleet.cluster import ClusterWarning, Json

DONE, CHECK_FAILED, WRONG_USAGE, UNUSABLE_INPUT, INTERRUPTED = 0, 1, 2, 3, 130


class Command(NamedTuple):
    run: Callable[..., Json]
    lines: Callable[[Json], Iterable[str]]
    rows: Callable[[Json], list[Json]]


COMMANDS = {
    "leaks": Command(fleet.leaks, text.leak_lines, text.leak_rows),
    "export": Command(fleet.export, text.export_lines, text.export_rows),
    "simulate": Command(fleet.simulate, text.prediction_lines, lambda answer: answer["predictions"]),
}


def word(typed: str) -> str:
    return typed.strip().lower()


def count(typed: str) -> int:
    if int(typed) < 1:
        raise ValueError(typed)
    return int(typed)


def size(typed: str) -> int:
    return count(str(_native.parse_size(typed)))


def time(typed: str) -> str:
    _native.parse_time(typed)
    return typed


def add_list(command: argparse.ArgumentParser, name: str, entry: str, help: str) -> None:
    command.add_argument(
        name, metavar=f"{entry},...", action="extend", type=lambda typed: typed.split(","), help=help
    )


def parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("traces", metavar="TRACE", nargs="+", help="a path, a URL, or a pattern of either")
    shared.add_argument("--format", type=word, choices=["text", "json", "csv"], default="text")
    shared.add_argument("--scheduler", metavar="ADDRESS", help="a Dask scheduler; by default a local cluster")
    shared.add_argument(
        "-j", "--jobs", metavar="N", type=count, help="local: tasks at a time; by default one a core"
    )
    shared.add_argument("--memory", metavar="SIZE", type=size, help="local: the most to use; by default all")

    main = argparse.ArgumentParser(
        prog="heapreel-fleet", description="Analyses many traces at once, on Dask."
    )
    main.add_argument("--version", action="version", version=f"%(prog)s {heapreel.__version__}")
    commands = main.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def add_command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, parents=[shared], help=summary, description=summary)

    leaks = add_command("leaks", "Which holders leak, on how many instances and how fast")
    leaks.add_argument(
        "--horizon", metavar="TIME", type=time, help="only watch growth that takes longer to fill the heap"
    )
    leaks.add_argument("--structures", metavar="FILE", help="descriptions of your own data structures")
    # With an optional value, --check would take a trace that follows it.
    leaks.add_argument("--check", action="store_const", const="leak", help="exit with 1 on a leak")
    leaks.add_argument(
        "--check=strict",
        dest="check",
        action="store_const",
        const="strict",
        help="exit with 1 unless every instance is clean",
    )

    export = add_command("export", "Write one Parquet data set, partitioned by instance")
    export.add_argument("-o", "--output", metavar="FOLDER", required=True, help="a path or a URL")
    add_list(export, "--tables", "NAME", f"any of {', '.join(ALL)}; by default all but the last")
    export.add_argument(
        "--at", metavar="STATE", help="the state whose heap, references and roots are written"
    )
    export.add_argument("--force", action="store_true", help="add to a data set, and replace these instances")

    simulate = add_command("simulate", "Each trace under other generational settings")
    add_list(simulate, "--young", "SIZE", "sizes of the young generation, as -Xmn")
    add_list(simulate, "--tenuring", "N", "as -XX:MaxTenuringThreshold")
    add_list(simulate, "--policy", "NAME", "as for heapreel simulate")
    add_list(simulate, "--pause-goal", "TIME", "let G1 size the young generation, as -XX:MaxGCPauseMillis")
    simulate.add_argument("--heap", metavar="SIZE", type=size, help="the whole heap, as -Xmx")

    for command in (export, simulate):
        command.add_argument(
            "--check", action="store_const", const="strict", help="exit with 1 if a trace failed"
        )
    return main


def say(message: object) -> None:
    print(f"heapreel-fleet: {text.printable(str(message))}", file=sys.stderr)


def connect(scheduler: str | None, jobs: int | None, memory: int | None) -> AbstractContextManager[Client]:
    if scheduler is None:
        return fleet.local_client(jobs, memory)
    if jobs or memory:
        raise heapreel.UsageError(
            "--jobs and --memory are for a local cluster, and do not go with --scheduler"
        )
    try:
        client = Client(scheduler.strip(), set_as_default=False)
    except ValueError as error:
        raise heapreel.UsageError(f"--scheduler: {error}") from error
    if not client.nthreads():
        say(f"waiting for a worker to join {scheduler}")
    return client


def report_troubles(answer: Json) -> None:
    """A caveat that several instances share is said once."""
    names: dict[str, list[str]] = {}
    for instance in answer["instances"]:
        for caveat in instance["caveats"]:
            names.setdefault(caveat["text"], []).append(instance["instance"])
    for caveat, (first, *more) in names.items():
        say(f"warning: {first}{f' and {len(more):,} more' if more else ''}: {caveat}")
    for failure in answer["failed"]:
        say(f"{failure['instance']} failed: {failure['error']}")


def run(options: Json) -> int:
    name, output_format, check = options.pop("command"), options.pop("format"), options.pop("check")
    command = COMMANDS[name]
    with connect(options.pop("scheduler"), options.pop("jobs"), options.pop("memory")) as client:
        answer = command.run(client, **options)
    report_troubles(answer)
    if output_format == "json":
        print(json.dumps(answer))
    elif output_format == "csv":
        text.write_csv(command.rows(answer), sys.stdout)
        if name == "leaks":
            say(text.leak_headline(answer))
    else:
        for line in command.lines(answer):
            print(text.printable(line))
    sys.stdout.flush()
    if not answer["instances"]:
        return UNUSABLE_INPUT
    verdict = answer.get("verdict", "inconclusive" if answer["failed"] else "clean")
    fails = {None: False, "leak": verdict == "leak", "strict": verdict != "clean"}[check]
    return CHECK_FAILED if fails else DONE


def main() -> int:
    options = vars(parser().parse_args())
    warnings.showwarning = lambda message, *_where, **_more: say(f"warning: {message}")
    warnings.simplefilter("default", ClusterWarning)
    try:
        return run(options)
    except BrokenPipeError:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        signal.raise_signal(signal.SIGPIPE)
        raise
    except (heapreel.Error, OSError) as error:
        say(error)
        return WRONG_USAGE if isinstance(error, heapreel.UsageError) else UNUSABLE_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
