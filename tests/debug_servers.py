"""Real OpenOCD and pyOCD's real GDB server, each on loopback in front of a QEMU machine."""

import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress

from pyocd.core.exceptions import TransferFaultError
from qemu_probe import Core, QemuProbe, served_probe

IDCODE = 0x4BA00477
ABORT, DPACC, APACC, READ_IDCODE = 0x8, 0xA, 0xB, 0xE
ACKNOWLEDGED, STICKY_ERROR = 0b010, 1 << 5

# The states of a JTAG port, each with the next one for TMS low and for TMS high.
NEXT_STATE = {"reset": ("idle", "reset"), "idle": ("idle", "select dr")}
for register, onward in (("dr", "select ir"), ("ir", "reset")):
    NEXT_STATE |= {
        f"select {register}": (f"capture {register}", onward),
        f"capture {register}": (f"shift {register}", f"exit1 {register}"),
        f"shift {register}": (f"shift {register}", f"exit1 {register}"),
        f"exit1 {register}": (f"pause {register}", f"update {register}"),
        f"pause {register}": (f"pause {register}", f"exit2 {register}"),
        f"exit2 {register}": (f"shift {register}", f"update {register}"),
        f"update {register}": ("idle", "select dr"),
    }


class JtagPort:
    """A JTAG debug port that OpenOCD's remote_bitbang adapter drives, pin by pin."""

    def __init__(self, probe):
        self.probe, self.state, self.instruction = probe, "reset", READ_IDCODE
        self.bits, self.width, self.result, self.select, self.errors = 0, 1, 0, 0, 0

    def serve(self, server):
        with suppress(ConnectionResetError), server.accept()[0] as client:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            clock = 0
            while letters := client.recv(1 << 16):
                answers = bytearray()
                for letter in letters:
                    if letter == ord("R"):
                        answers.append(ord("0") + (self.bits & 1))
                    elif 0 <= (pins := letter - ord("0")) < 8:
                        if pins & 4 > clock:
                            self.tick(pins >> 1 & 1, pins & 1)
                        clock = pins & 4
                client.sendall(answers)

    def tick(self, mode, data):
        if self.state[0:2] == "sh":
            self.bits = self.bits >> 1 | data << self.width - 1
            if not mode:
                return
        self.state = NEXT_STATE[self.state][mode]
        if self.state == "capture ir":
            self.bits, self.width = 1, 4
        elif self.state == "update ir":
            self.instruction = self.bits
        elif self.state == "reset":
            self.instruction = READ_IDCODE
        elif self.state == "capture dr" and self.instruction in (ABORT, DPACC, APACC):
            self.bits, self.width = self.result << 3 | ACKNOWLEDGED, 35
        elif self.state == "capture dr":
            self.bits, self.width = (IDCODE, 32) if self.instruction == READ_IDCODE else (0, 1)
        elif self.state == "update dr" and self.instruction in (DPACC, APACC):
            self.access(self.bits & 1, self.bits << 1 & 0xC, self.bits >> 3)

    def access(self, is_read, address, value):
        if self.instruction == APACC:
            try:
                self.access_port(is_read, self.select & 0xFF0000F0 | address, value)
            except TransferFaultError:
                self.result, self.errors = 0, STICKY_ERROR
        elif is_read:
            self.result = {4: 0xF0000000 | self.errors, 8: self.select}.get(address, 0)
        elif address == 4:
            self.errors &= ~value
        elif address == 8:
            self.select = value

    def access_port(self, is_read, address, value):
        probe = self.probe
        if address & ~0xC == 0x10:  # The banked data registers.
            word = probe.address & ~0xF | address & 0xC
            self.result = (
                probe.core.read(word) if is_read else probe.core.write(word, value, 4) or 0
            )
        elif is_read:
            self.result = probe.read_ap(address)
        else:
            probe.write_ap(
                address, value & ~0x20 if address == 0 else value
            )  # No packed transfers.


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running(command, ready):
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            said = b""
            while ready not in said:
                assert process.poll() is None, said.decode()
                time.sleep(0.05)
                with open(f"/dev/fd/{log.fileno()}", "rb") as again:  # noqa: PTH123
                    said = again.read()
            yield
        finally:
            process.kill()
            process.wait()


@contextmanager
def openocd(machine):
    """Its address. It has no flash driver, as QEMU's flash can be written like RAM."""
    port, jtag = free_port(), JtagPort(QemuProbe(Core(machine.gdb)))
    with socket.create_server(("127.0.0.1", 0)) as pins:
        threading.Thread(target=jtag.serve, args=[pins], daemon=True).start()
        script = f"""
            bindto 127.0.0.1; gdb_port {port}; telnet_port disabled; tcl_port disabled
            adapter driver remote_bitbang
            remote_bitbang host 127.0.0.1; remote_bitbang port {pins.getsockname()[1]}
            transport select jtag
            jtag newtap chip cpu -irlen 4 -expected-id {IDCODE:#x}
            dap create chip.dap -chain-position chip.cpu
            target create chip.core cortex_m -dap chip.dap
            cortex_m reset_config sysresetreq
            init; chip.dap memaccess 0; arm semihosting enable
        """
        with running(["openocd", "-c", script], b"for gdb connections"):
            yield f"127.0.0.1:{port}"


@contextmanager
def pyocd_gdb_server(machine):
    port = free_port()
    with served_probe(machine) as probe:
        options = f"--target cortex_m --probe {probe} --port {port} --telnet-port 0 --semihosting"
        command = [sys.executable, "-u", "-m", "pyocd", "gdbserver", "--persist", *options.split()]
        with running(command, b"istening on port"):
            yield f"127.0.0.1:{port}"
