"""What testgen must know of an architecture. Its C++ side is a folder under cpp_harness/arch."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from testgen.targets import Target


class Architecture(ABC):
    name: ClassVar[str]
    """Also that of its folder."""
    title: ClassVar[str]
    cpus: ClassVar[str]
    """What a target file's `cpu` may be, for a message."""
    own_keys: ClassVar[tuple[str, ...]]
    """The keys of a target file that no other architecture takes."""
    gcc: ClassVar[str]
    gcc_packages: ClassVar[str]
    qemu: ClassVar[str]
    qemu_package: ClassVar[str]
    gdb: ClassVar[str]

    @abstractmethod
    def has_cpu(self, cpu: str) -> bool: ...

    @abstractmethod
    def cpu_flags(self, target: "Target") -> list[str]: ...

    def library_flags(self, target: "Target") -> list[str]:
        """After the CPU flags, these make GCC link a C library that it has."""
        return []

    @abstractmethod
    def qemu_options(self, target: "Target") -> list[str]:
        """With -icount, under which time counts instructions."""

    @abstractmethod
    def check(self, target: "Target") -> None:
        """Raises InputError."""
