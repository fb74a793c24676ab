"""A board's UART."""

from testgen.errors import ToolError
from testgen.extras import install_advice

try:
    import serial
except ImportError:
    raise ToolError(f"pyserial is not installed. {install_advice('boards')}") from None


class SerialPort:
    def __init__(self, name: str, baud: int) -> None:
        self._name = name
        try:
            self._port = serial.Serial(name, baud, timeout=0.05, exclusive=True)
        except (OSError, ValueError) as error:
            raise ToolError(
                f"Cannot open the serial port {name}: {error}. Check its name and permissions."
            ) from None

    def read(self) -> bytes:
        try:
            return bytes(self._port.read(max(self._port.in_waiting, 1)))
        except OSError as error:
            raise ToolError(
                f"Lost the serial port {self._name}: {error}. Check the cable."
            ) from None

    def close(self) -> None:
        self._port.close()
