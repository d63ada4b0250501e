"""A TCP relay between the browser and the server, which a test cuts as a laptop's lid would."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    def __init__(self, server):
        self._listener, self._open, self._lock = socket.create_server(("127.0.0.1", 0)), [], threading.Lock()
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self.lead_to(server)
        threading.Thread(target=self._accept, daemon=True).start()

    def lead_to(self, server):
        self._target = ("127.0.0.1", urlsplit(server.url).port)

    def cut(self):
        """Ends every connection without a word, and each new one until `lead_to`."""
        with self._lock:
            self._target = None
            while self._open:
                _end(self._open.pop())

    def close(self):
        self.cut()
        _end(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                with self._lock:
                    if self._target is None:
                        _end(near)
                        continue
                    self._open += [near, far := socket.create_connection(self._target)]
                for ends in (near, far), (far, near):
                    threading.Thread(target=_pass_on, args=ends, daemon=True).start()


def _pass_on(source, sink):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


def _end(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
