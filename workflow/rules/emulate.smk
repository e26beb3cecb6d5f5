rule train_recombination:
    input:
        create_input_getter("emulators/{emulator}"),
    output:
        "results/emulators/{emulator}.npz",
        get_manifest_output("emulators/{emulator}"),
    log:
        "results/logs/emulators/{emulator}.log",
    wildcard_constraints:
        emulator=build_pattern(map(get_recombination_emulator_name, SOLVERS)),
    priority: 200  # most fits wait for it
    group:
        "data"
    conda:
        "../../envs/cosmotension.yaml"
    threads: 1
    resources:
        **create_resources("train_recombination"),
    params:
        task=create_task_getter("emulators/{emulator}"),
    script:
        "../scripts/train_recombination.py"


rule train_emulator:
    """Train emulators on parallel solver runs, which are placed over the posterior in rounds."""
    input:
        create_input_getter("emulators/{emulator}"),
    output:
        "results/emulators/{emulator}.npz",
        get_manifest_output("emulators/{emulator}"),
    log:
        "results/logs/emulators/{emulator}.log",
    wildcard_constraints:
        emulator=build_pattern(plan.fits.emulators.planned),
    priority: 60
    conda:
        "../../envs/cosmotension.yaml"
    threads: SOLVER_WORKERS
    resources:
        **create_resources("train_emulator"),
    params:
        task=create_task_getter("emulators/{emulator}"),
    script:
        "../scripts/train_emulator.py"
