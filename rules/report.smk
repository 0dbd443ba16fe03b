rule report:
    """Render the tables, figures, report.html and paper.pdf."""
    input:
        unpack(directives.inputs("report")),
    output:
        html=report(f"{session.folder}/report.html", category="Write-up"),
        pdf=report(f"{session.folder}/paper.pdf", category="Write-up"),
        summary=f"{session.folder}/summary.txt",
        tables=directory(f"{session.folder}/tables"),
        figures=directory(f"{session.folder}/figures"),
    log:
        **directives.log("report"),
        stamp=session.plan.report.outputs["stamp"],
    conda:
        "../envs/bakeoff.yaml"
    resources:
        mem_mb=directives.mem_mb("report"),
        runtime=directives.runtime("report"),
    params:
        launcher=directives.launcher(),
        request=directives.request("report"),
        key=session.plan.report.wildcards["key"],  # for whoever asks for one output by name
    shell:
        "exec {params.launcher:q} <<< {params.request:q}"
