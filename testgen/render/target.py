"""A target as CMake reads it."""

import json
from collections.abc import Iterable

from testgen.render.environment import render
from testgen.render.literals import cmake_list, comment
from testgen.targets import Target


def target_cmake(target: Target) -> bytes:
    emulated = target.is_qemu
    lists = {
        "cpu_flags": target.architecture.cpu_flags(target),
        "library_flags": target.architecture.library_flags(target),
        "flags": target.flags,
        "link_flags": target.link_flags,
        "startup": target.startup,
        "linker_script": [target.linker_script] if target.linker_script else [],
        # ctest picks a case through semihosting's command line, which it can set only for QEMU.
        "launch": target.launch_command if emulated else [],
    }
    return render(
        "target.cmake.j2",
        target=target,
        emulated=emulated,
        description=comment(target.description or target.name),
        lists={name: cmake_list(words) for name, words in lists.items()},
    )


def presets(targets: Iterable[Target]) -> bytes:
    """CMakePresets.json, with a preset of each kind for each target."""
    toolchain = "${sourceDir}/cpp_harness/cmake/toolchain.cmake"
    configure = [
        {
            "name": target.name,
            "description": target.description,
            "binaryDir": "${sourceDir}/build/${presetName}",
            "toolchainFile": toolchain,
            "cacheVariables": {"TESTGEN_TARGET": target.name},
        }
        for target in targets
    ]
    others = [{"name": preset["name"], "configurePreset": preset["name"]} for preset in configure]
    failures = {"output": {"outputOnFailure": True}}
    file = {
        "version": 3,
        "configurePresets": configure,
        "buildPresets": others,
        "testPresets": [{**preset, **failures} for preset in others],
    }
    return (json.dumps(file, indent=2) + "\n").encode()
