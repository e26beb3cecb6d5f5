# cosmotension: do two cosmological data sets agree, and which points carry the disagreement?


include: "workflow/rules/common.smk"
include: "workflow/rules/files.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/lifecycle.smk"


report: "workflow/report/workflow.rst"


rule all:
    default_target: True
    input:
        "results/index.html",
        [list_study_files(name) for name in plan.default_studies],


include: "workflow/rules/download.smk"
include: "workflow/rules/emulate.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/targets.smk"


onstart:
    prepare_run()
