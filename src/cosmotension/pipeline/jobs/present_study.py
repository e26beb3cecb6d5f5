"""The job that writes a study's summary, tables, figures and pages."""

from cosmotension.pipeline.archive import archive_files
from cosmotension.pipeline.jobs.context import TaskJob
from cosmotension.pipeline.settings import ReportSettings
from cosmotension.planning.provenance import restore_mock_labels
from cosmotension.studies.registry import REPORT_REFERENCES
from cosmotension.studies.report.contents import load_contents
from cosmotension.studies.report.output import write_report
from cosmotension.studies.result import Result


def write_study_report(job: TaskJob[ReportSettings]) -> None:
    result = Result.load(job.results_directory / job.settings.result_path)
    result.summary.update(job.complete_provenance(job.settings.provenance))
    restore_mock_labels(result.summary, job.settings.mock_labels)
    directory = job.output_path.parent
    write_report(result, directory)

    # Earlier settings, or an earlier kind, may have had figures and tables that these lack.
    generated = {
        directory / file for kind in REPORT_REFERENCES for file in load_contents(kind).files
    }
    obsolete = [path for path in generated - set(job.output_paths) if path.is_file()]
    archive_files(job.results_directory, obsolete)
    for path in obsolete:
        path.unlink()
