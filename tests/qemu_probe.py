"""An empty, halted QEMU machine, and a debug probe on it that pyOCD's own server can serve."""

import os
import select
import socket
import subprocess
import threading
import time
import tty
from contextlib import contextmanager, suppress

from pyocd.core.exceptions import TransferFaultError
from pyocd.core.session import Session
from pyocd.probe.debug_probe import DebugProbe
from pyocd.probe.tcp_probe_server import DebugProbeServer

DHCSR, DCRSR, DCRDR, DEMCR = range(0xE000EDF0, 0xE000EE00, 4)
AIRCR, DFSR = 0xE000ED0C, 0xE000ED30
ROM_TABLE, SCS, FPB = 0xE00FF000, 0xE000E000, 0xE0002000
HARD_FAULT_CATCH = 1 << 10
DWT = 0xE0001000
COMPARATORS = range(FPB + 8, FPB + 24, 4)


class Machine:
    """Its GDB server listens on loopback, and its UART is the pseudo-terminal `port`."""

    def __init__(self, name):
        with socket.create_server(("127.0.0.1", 0)) as server:
            self.gdb = f"127.0.0.1:{server.getsockname()[1]}"
            self.process = subprocess.Popen(
                [
                    *f"qemu-system-arm -machine {name} -S -display none -monitor none".split(),
                    *("-nic", "none", "-serial", "stdio", "-gdb", "chardev:gdb", "-chardev"),
                    f"socket,id=gdb,fd={server.fileno()},server=on,wait=off,nodelay=on",
                ],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=[server.fileno()],
            )
        self.cable, self._far_end = os.openpty()
        tty.setraw(self._far_end)
        self.port = os.ttyname(self._far_end)
        self.tamper = lambda line: line
        threading.Thread(target=self._carry, daemon=True).start()

    def _carry(self):
        with suppress(OSError, ValueError):
            for line in self.process.stdout:
                os.write(self.cable, self.tamper(line))

    def unplug_uart(self):
        cable, self.cable = self.cable, -1
        with suppress(OSError):
            os.close(cable)

    def close(self):
        self.process.kill()
        self.process.wait()
        self.unplug_uart()
        os.close(self._far_end)


class Core:
    """QEMU's core through its GDB protocol, with the debug registers that QEMU lacks."""

    def __init__(self, address):
        host, port = address.split(":")
        self.socket = socket.create_connection((host, int(port)), timeout=10)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.received = b""
        self.running = False
        self.breakpoints = set()
        self.registers = {DEMCR: 0, DCRDR: 0, DFSR: 0, DHCSR: 0, FPB: 0x40}
        self.registers |= dict.fromkeys(COMPARATORS, 0)
        self.patched, self.was_reset = set(), False
        self.ask("qXfer:features:read:target.xml:0,fff")  # Unlocks single-register packets.
        # A ROM table that lists the system control space and the flash-patch unit, and their IDs.
        entries = [(base - ROM_TABLE) % 2**32 | 3 for base in (SCS, FPB)]
        self.constants = {ROM_TABLE + 4 * i: value for i, value in enumerate([*entries, 0])}
        for base, kind, part in ((ROM_TABLE, 0x10, 0x471), (SCS, 0xE0, 0x008), (FPB, 0xE0, 0x00B)):
            ids = [4, 0, 0, 0, part & 0xFF, 0xB0 | part >> 8, 0x0B, 0, 0x0D, kind, 0x05, 0xB1]
            self.constants.update({base + 0xFD0 + 4 * i: value for i, value in enumerate(ids)})

    def send(self, text):
        self.socket.sendall(f"${text}#{sum(text.encode()) % 256:02x}".encode())

    def reply(self):
        while b"#" not in self.received[:-2]:
            if not (data := self.socket.recv(65536)):
                raise ConnectionError("QEMU is gone")
            self.received += data
        packet, _, rest = self.received.partition(b"#")
        self.received = rest[2:]
        return packet.partition(b"$")[2].decode()

    def ask(self, text):
        self.send(text)
        while (answer := self.reply()).startswith("T0"):
            pass
        return answer

    def is_running(self):
        while self.running and select.select([self.socket], [], [], 0.002)[0]:
            self.received += (data := self.socket.recv(65536))
            if b"$" in self.received or not data:
                self.reply()
                self.running = False
                self.registers[DFSR] |= 2
        return self.running

    def halt(self):
        if self.is_running():
            self.socket.sendall(b"\x03")
            self.reply()
            self.running = False

    def resume(self):
        # On a chip BKPT halts the core. QEMU takes a fault instead, so it gets breakpoints: where
        # a flash algorithm returns to, and on the semihosting traps that reset() found.
        if not self.is_running():
            if self.register(15) == 0:  # A blank chip would lock up, and QEMU would end.
                return
            if self.registers[DEMCR] & HARD_FAULT_CATCH and self.register(15) == self.read(12) & ~1:
                self.step()  # Unlike a breakpoint, a catch does not stop the core twice.
            back = self.register(14) & ~1
            if back >> 28 == 2 and self.read(back & ~3) >> (back % 4 * 8 + 8) & 0xFF == 0xBE:
                self.break_at(back)
            self.send("c")
            self.running = True

    def break_at(self, address):
        if address not in self.breakpoints:
            self.breakpoints.add(address)
            self.ask(f"Z1,{address:x},2")

    def step(self):
        self.send("s")
        self.reply()
        self.registers[DFSR] |= 1

    def apply_comparators(self):
        """The flash-patch unit's breakpoints become QEMU's, and so does the HardFault catch."""
        values = (self.registers[address] for address in COMPARATORS)
        wanted = {value & 0x1FFFFFFC | value >> 30 & 2 for value in values if value & 1}
        with self.paused():
            if self.registers[DEMCR] & HARD_FAULT_CATCH:
                wanted.add(self.read(12) & ~1)
            for address in self.patched ^ wanted:
                self.ask(f"{'Z' if address in wanted else 'z'}1,{address:x},2")
        self.patched = wanted

    def reset(self):
        self.halt()
        self.was_reset = True
        while self.breakpoints:
            self.ask(f"z1,{self.breakpoints.pop():x},2")
        self.ask("qRcmd," + b"system_reset".hex())
        time.sleep(0.05)
        code = b"".join(bytes.fromhex(self.ask(f"m{at:x},400")) for at in range(0, 1 << 17, 1024))
        for address in range(0, len(code), 2):
            if code[address : address + 4] == b"\xab\xbe\x70\x47":
                self.break_at(address)
        self.apply_comparators()
        if self.registers[DEMCR] & 1:
            self.registers[DFSR] |= 8
        else:
            self.resume()

    def register(self, number):
        return int.from_bytes(bytes.fromhex(self.ask(f"p{number:x}")), "little")

    def transfer_register(self, selector):
        number = {16: 25, 17: 13}.get(selector & 0x7F, selector & 0x7F)  # xPSR and MSP
        if selector & 0x7F > 17:
            self.registers[DCRDR] = 0
        elif selector >> 16:
            self.ask(f"P{number:x}={self.registers[DCRDR].to_bytes(4, 'little').hex()}")
        else:
            self.registers[DCRDR] = self.register(number)

    @contextmanager
    def paused(self):
        was_running = self.is_running()
        self.halt()
        yield
        if was_running:
            self.resume()

    def read(self, address):
        if address == DHCSR:
            status, self.was_reset = 1 << 16 | self.was_reset << 25, False
            return self.registers[DHCSR] | status | (0 if self.is_running() else 1 << 17 | 2)
        if address in self.registers or address in self.constants:
            return {**self.registers, **self.constants}[address]
        if (
            address >> 12 in (ROM_TABLE >> 12, FPB >> 12, DWT >> 12)
            or address & ~0xFF == SCS + 0xF00
        ):
            return 0
        with self.paused():
            answer = self.ask(f"m{address:x},4")
        if len(answer) != 8:
            raise TransferFaultError(fault_address=address)
        return int.from_bytes(bytes.fromhex(answer), "little")

    def write(self, address, value, size):
        if address == DHCSR:
            self.registers[DHCSR] = value & 1
            self.halt() if value & 2 else self.step() if value & 4 else self.resume()
        elif address == DCRSR:
            self.transfer_register(value)
        elif address == DFSR:
            self.registers[DFSR] &= ~value
        elif address == FPB:
            self.registers[FPB] = 0x40 | value & 1
        elif address in self.registers:
            self.registers[address] = value
            if address != DCRDR:
                self.apply_comparators()
        elif address == AIRCR and value & 5:
            self.reset()
        else:
            data = value.to_bytes(4, "little")[address % 4 :][:size]
            with self.paused():
                self.ask(f"M{address:x},{size}:{data.hex()}")


class QemuProbe(DebugProbe):
    """A debug port with one memory access port."""

    vendor_name, product_name, unique_id = "QEMU", "test probe", "qemu"
    supported_wire_protocols = (DebugProbe.Protocol.DEFAULT, DebugProbe.Protocol.SWD)
    wire_protocol = DebugProbe.Protocol.SWD
    capabilities = frozenset({DebugProbe.Capability.MANAGED_AP_SELECTION})
    is_open = True

    def __init__(self, core):
        super().__init__()
        self.core, self.control, self.address = core, 2, 0

    def ignore(self, *arguments):
        pass

    open = close = connect = disconnect = set_clock = flush = write_dp = assert_reset = ignore

    def is_reset_asserted(self):
        return False

    def reset(self):
        self.core.reset()

    def read_dp(self, addr, now=True):
        value = {0: 0x0BB11477, 4: 0xF0000000}.get(addr, 0)
        return value if now else lambda: value

    def read_ap(self, addr, now=True):
        if addr == 0x0C:
            value = self.core.read(self.advance() & ~3)
        else:
            fixed = {0xF8: ROM_TABLE | 3, 0xFC: 0x04770021}
            value = {0: self.control | 0x40, 4: self.address, **fixed}.get(addr, 0)
        return value if now else lambda: value

    def write_ap(self, addr, data):
        if addr == 0:
            self.control = data
        elif addr == 4:
            self.address = data
        elif addr == 0x0C:
            self.core.write(self.advance(), data, 1 << (self.control & 3))

    def read_ap_multiple(self, addr, count=1, now=True):
        values = [self.read_ap(addr) for _ in range(count)]
        return values if now else lambda: values

    def write_ap_multiple(self, addr, values):
        for value in values:
            self.write_ap(addr, value)

    def advance(self):
        address = self.address
        self.address += 1 << (self.control & 3) if self.control & 0x10 else 0
        return address


@contextmanager
def served_probe(machine):
    """The probe's ID, for unmodified pyOCD to connect to on loopback."""
    probe = QemuProbe(Core(machine.gdb))
    server = DebugProbeServer(Session(None), probe, port=0, serve_local_only=True)
    server.start()
    with socket.socket() as knock:  # start() returns before the server listens.
        while knock.connect_ex(("127.0.0.1", server.port)):
            time.sleep(0.01)
    try:
        yield f"remote:127.0.0.1:{server.port}"
    finally:
        server.stop()
