"""What is stored with the results, which people pass on, says nothing of the machine's folders."""

from pathlib import Path

from bakeoff.locations import portable
from bakeoff.study.resolved import ResolvedStudy


def shareable(study: ResolvedStudy, home: str) -> ResolvedStudy:
    """The study with each path as seen from `home`, the folder of its file."""
    folder = Path(home).resolve()
    datasets = {
        name: dataset.model_copy(
            update={
                "source": [
                    source.model_copy(update={"location": portable(source.location, folder)})
                    for source in dataset.source
                ]
            }
        )
        for name, dataset in study.datasets.items()
    }
    models = {
        name: model.model_copy(update={"inputs": [portable(p, folder) for p in model.inputs]})
        for name, model in study.models.items()
    }
    templates = study.templates and portable(study.templates, folder)
    return study.model_copy(update={"datasets": datasets, "models": models, "templates": templates})
