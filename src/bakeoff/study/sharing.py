"""What is stored with the results, which people pass on, says nothing of the machine's folders."""

from pathlib import Path

from bakeoff.locations import portable
from bakeoff.study.resolved import ResolvedStudy
from bakeoff.study.schema import Source


def shareable(study: ResolvedStudy, home: str) -> ResolvedStudy:
    """The study with each path as seen from `home`, the folder of its file."""
    folder = Path(home).resolve()

    def seen(sources: list[Source]) -> list[Source]:
        return [s.model_copy(update={"location": portable(s.location, folder)}) for s in sources]

    datasets = {
        name: each.model_copy(
            update={"source": seen(each.source), "test": {k: seen(v) for k, v in each.test.items()}}
        )
        for name, each in study.datasets.items()
    }
    models = {
        name: model.model_copy(update={"inputs": [portable(p, folder) for p in model.inputs]})
        for name, model in study.models.items()
    }
    templates = study.templates and portable(study.templates, folder)
    return study.model_copy(update={"datasets": datasets, "models": models, "templates": templates})
