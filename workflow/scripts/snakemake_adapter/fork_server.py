"""The server behind `job_runner`. A fork answers with one byte if its job succeeded."""

import gc
import os
import pickle
import select
import signal
import socketserver
import sys
import threading
import traceback
from importlib import import_module

from snakemake_adapter.job_process import execute_job
from snakemake_adapter.job_runner import SOCKET_PATH

PRELOADED_MODULES = (
    *("cosmotension.pipeline.jobs.run_fit", "cosmotension.pipeline.jobs.run_step"),
    *("cosmotension.pipeline.jobs.prepare_data", "cosmotension.pipeline.jobs.present_study"),
    *("cosmotension.api", "emcee", "arviz_stats.base", "snakemake.iocontainers"),
    *("cosmotension.reporting.plots", "cosmotension.reporting.html.section"),
    *("getdist.plots", "matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf"),
    "fontTools.subset",
)
_DEFAULT_INTERRUPT_HANDLER = signal.getsignal(signal.SIGINT)


class _ForkServer(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = request_queue_size = 4096  # Snakemake sets the real limit


class _JobHandler(socketserver.StreamRequestHandler):
    server: _ForkServer

    def handle(self) -> None:
        self.server.socket.close()
        snakemake, function_name, environment, sys.path = pickle.load(self.rfile)
        os.environ.update(environment)
        signal.signal(signal.SIGINT, _DEFAULT_INTERRUPT_HANDLER)
        threading.Thread(target=self._exit_on_disconnect, daemon=True).start()
        try:
            execute_job(snakemake, function_name)
            sys.stdout.flush()
            self.wfile.write(b"\n")
        except SystemExit as error:
            sys.stdout.flush()
            print(error, file=sys.stderr)
        except BaseException:
            sys.stdout.flush()
            traceback.print_exc()

    def _exit_on_disconnect(self) -> None:
        self.connection.recv(1)
        os._exit(1)


def serve_jobs() -> None:
    """Fork for each request until the standard input closes. Only this user can connect."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    SOCKET_PATH.unlink(missing_ok=True)
    previous_umask = os.umask(0o077)
    with _ForkServer(str(SOCKET_PATH), _JobHandler) as server:
        os.umask(previous_umask)
        while sys.stdin not in select.select([sys.stdin, server], [], [])[0]:
            server.handle_request()
            server.collect_children()
        SOCKET_PATH.unlink(missing_ok=True)


def main() -> None:
    gc.disable()
    for name in PRELOADED_MODULES:
        import_module(name)
    gc.freeze()  # or each job's first cycle detection would copy every page
    gc.enable()
    serve_jobs()
