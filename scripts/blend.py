from pathlib import Path

from bakeoff.data.splitting import load_splits
from bakeoff.data.table import Table
from bakeoff.runner.script import Output, run_script
from bakeoff.scoring.stored import read_blocks
from bakeoff.study.slices import FitSettings
from bakeoff.tuning import blending
from bakeoff.tuning.archive import load_outcomes
from bakeoff.tuning.evaluation import assemble, record_failure
from bakeoff.tuning.records import Result
from bakeoff.tuning.trial import Trial


def blend(
    settings: FitSettings,
    table: Path,
    split: Path,
    member_validation: list[Path],
    member_predictions: list[Path],
    member_result: list[Path],
    member_probes: list[Path],
    predictions: Output,
    result: Output,
    probes: Output,
    external: list[Path] | None = None,
) -> None:
    """Blend other tuples' stored predictions. Their files come in the order of `members`."""
    trial, splits, members = Trial(Table.load(table), settings), load_splits(split), {}
    for at, name in enumerate(settings.model.members):
        if not (record := Result.read(member_result[at])).error:
            validation, own_probes = (
                {k: v.predictions[0] for k, v in load_outcomes(path, trial.n_classes).items()}
                for path in (member_validation[at], member_probes[at])
            )
            members[name] = blending.Member(
                record, read_blocks(member_predictions[at]), validation, own_probes
            )
    search, held_out, refits = blending.blend(trial, splits, members)
    others = [Table.load(path) for path in external or []]
    evaluation = assemble(trial, splits, search, held_out, others, refits)
    winners = {name: member.result.winners[0] for name, member in members.items()}
    evaluation.result = evaluation.result.model_copy(update={"members": winners})
    evaluation.save(predictions, result, probes)


if __name__ == "__main__":
    run_script(blend, record_failure)
