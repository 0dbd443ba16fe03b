"""Where the write-up answers what TRIPOD+AI and REFORMS ask for, and what it cannot answer."""

from bakeoff.report.document import Document
from bakeoff.report.report_data import ReportData

# The topic, the TRIPOD+AI item, the REFORMS module, and the sections that would cover it.
_TOPICS = (
    ("A summary of the study", "2", "1", ["Abstract"]),
    ("The outcome and the predictors", "8, 9", "3", ["Data"]),
    ("Cleaning, and empty cells", "7, 11", "4", ["Data", "Methods"]),
    ("How many rows, and who they are", "20, 21", "3", ["Data"]),
    ("Models, tuning and resampling", "12", "5", ["Methods", "Models and software"]),
    ("Guards against leakage", "12", "6", ["Limitations", "The audit"]),
    ("Scores and their uncertainty", "23", "7", ["Models compared"]),
    ("Cut-offs, calibration and usefulness", "15, 23", "7", ["The recommended model"]),
    ("Differences between groups", "14, 23", "8", ["Sites and subgroups"]),
    ("Other data than it was built on", "16, 20", "8", ["External validation"]),
    ("Limitations", "26", "8", ["Limitations"]),
    ("Software versions", "18", "2", ["Models and software"]),
)
_FROM_THE_AUTHORS = (
    "Why the model is needed, who would use it, and on whom.",
    "Where and when the rows were collected, who was eligible, and any treatment given.",
    "How the outcome and each predictor were measured, and whether assessors were blinded.",
    "Why the number of rows is enough.",
    "Ethical approval, consent, funding, conflicts of interest, protocol and registration.",
    "How patients or the public were involved.",
    "Where the data, the study file and the exported model can be had.",
    "What the results mean for practice, and for fairness between groups.",
)


def checklists(doc: Document, s: ReportData) -> None:
    present = {"Abstract", *(block["text"] for block in doc.blocks if block["kind"] == "heading")}
    doc.heading("Reporting checklists", 2)
    rows = [
        [
            topic,
            tripod,
            reforms,
            "; ".join(each for each in sections if each in present) or "Not in this study",
        ]
        for topic, tripod, reforms, sections in _TOPICS
    ]
    caption = "Where to find what the checklists ask for. Check it against your journal's own form."
    doc.table(
        "checklists",
        caption,
        ["Topic", "TRIPOD+AI item", "REFORMS module", "Section"],
        rows,
        left=4,
    )
    doc.paragraph("Only the authors can supply these:")
    doc.items(_FROM_THE_AUTHORS)
