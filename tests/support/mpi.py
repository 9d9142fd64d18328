"""Builds and launches MPI programs with each of Debian's libraries, on this machine alone."""
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable

from .compiler import Build, compile_program
from .paths import TREEPROF
from .process import Argument, execute
from .recording import Recording
from .tools import require_tool

LOCAL_ONLY: dict[str, Argument] = {
    "UCX_TLS": "self,sm", "HWLOC_COMPONENTS": "-gl,-opencl",
    "OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "OMPI_MCA_osc": "sm,pt2pt",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none", "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_mpi_yield_when_idle": 1, "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_ess_singleton_isolated": 1,
}


@dataclass(frozen=True)
class Mpi:
    name: str  # The suffix of Debian's commands: the plain names may lead to either library.
    launcher_options: tuple[str, ...]

    def __str__(self) -> str:
        return self.name

    def compile(self, source: str, **how: Any) -> Path:
        """`how` goes to compile_program()."""
        driver = "mpif90" if source.endswith(".F90") else "mpicc"
        return compile_program(source, build=Build(f"{driver}.{self.name}"), **how)

    def record(self, ranks: int, *command: Argument,
               options: Iterable[Argument] = ()) -> Recording:
        """Under `treeprof run --with mpi`, into the folder `ranks`."""
        result = execute(require_tool(f"mpiexec.{self.name}"), *self.launcher_options, "-n", ranks,
                         TREEPROF, "run", "-q", "-o", "ranks/%r.treeprof", "--with", "mpi",
                         *options, "--", *command, env=LOCAL_ONLY)
        return Recording(**vars(result), folder=Path("ranks").resolve())


MPICH = Mpi("mpich", ("-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo"))
OPEN_MPI = Mpi("openmpi", ("--oversubscribe", "--bind-to", "none"))
LIBRARIES = [MPICH, OPEN_MPI]
