"""Stand-ins for network cameras, on loopback, for tests and benchmarks."""

import json
import signal
import socket
import ssl
import subprocess
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Self

import av

from benchmarks.scenes import Scene

LOOPBACK = "127.0.0.1"


def as_camera_clip(scene: Scene, path: Path, keyframe_seconds: float = 2) -> Path:
    """Encode a scene as cameras do: regular keyframes, and no picture that waits for a later one."""
    options = {"preset": "veryfast", "tune": "zerolatency", "g": str(round(keyframe_seconds * scene.fps))}
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", round(scene.fps), options)
        stream.codec_context.width, stream.codec_context.height = scene.size
        stream.codec_context.thread_count = 1
        for shot in scene:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(shot.image, format="bgr24")))
        container.mux(stream.encode())
    return path


class RtspServer:
    """mediamtx, fed a looped clip, or one on each path. Its port is reserved, running or not."""

    def __init__(self, clips: Path | Mapping[str, Path], scratch: Path, password: str | None = None) -> None:
        self._paths = {"cam": clips} if isinstance(clips, Path) else clips
        self._scratch, self._password = scratch, password
        self._processes: list[subprocess.Popen[bytes]] = []
        self._reservation = socket.socket()
        self._reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._reservation.bind((LOOPBACK, 0))
        self.port = self._reservation.getsockname()[1]

    def url(self, path: str = "cam", password: str | None = None) -> str:
        login = f"viewer:{password}@" if password else ""
        return f"rtsp://{login}{LOOPBACK}:{self.port}/{path}"

    def start(self) -> None:
        config, log = self._scratch / f"{self.port}.yml", self._scratch / f"{self.port}.log"
        config.write_text(json.dumps(self._config()))
        with log.open("wb") as output:
            self._processes = [subprocess.Popen(["mediamtx", config], stdout=output, cwd=self._scratch)]
        await_lines(log, "listener opened", 1)
        feed = ["ffmpeg", "-nostdin", "-v", "quiet", "-re", "-stream_loop", "-1"]
        for path, clip in self._paths.items():
            target = ["-i", str(clip), "-c", "copy", "-f", "rtsp", "-rtsp_transport", "tcp", self.url(path)]
            self._processes.append(subprocess.Popen([*feed, *target]))
        await_lines(log, "is publishing", len(self._paths))

    def freeze(self) -> None:
        self._processes[0].send_signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._processes[0].send_signal(signal.SIGCONT)

    def kill(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._reservation.close()

    def _config(self) -> dict[str, object]:
        viewer = {"user": "viewer", "pass": self._password} if self._password else {"user": "any"}
        others = ("api", "metrics", "pprof", "playback", "rtmp", "hls", "webrtc", "srt")
        return dict.fromkeys(others, False) | {
            "rtspTransports": ["tcp"],
            "rtspEncryption": "no",
            "rtspAddress": f"{LOOPBACK}:{self.port}",
            "readTimeout": "60s",  # the publishers outlast a freeze
            "writeTimeout": "60s",
            "paths": {path: {} for path in self._paths},
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                viewer | {"permissions": [{"action": "read"}]},
            ],
        }


@contextmanager
def http_camera(
    content_type: str, body: Callable[[], Iterable[bytes]], status: int = 200, certificate: Path | None = None
) -> Iterator[str]:
    """Gives the address of a server that sends each piece of `body()` as it comes."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.end_headers()
            with suppress(OSError):
                for piece in body():
                    self.wfile.write(piece)

        def log_message(self, *_: object) -> None:
            pass

    with serving(Handler, certificate) as url:
        yield f"{url}/video"


@contextmanager
def serving(handler: Callable[..., BaseHTTPRequestHandler], certificate: Path | None = None) -> Iterator[str]:
    """Gives the address of a web server."""
    with ThreadingHTTPServer((LOOPBACK, 0), handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http{'s' * bool(certificate)}://{LOOPBACK}:{server.server_port}"
        finally:
            server.shutdown()


def self_signed(folder: Path) -> Path:
    """A certificate for the loopback address, with its key."""
    path, names = folder / "loopback.pem", ["-subj", "/CN=camera", "-addext", f"subjectAltName=IP:{LOOPBACK}"]
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", path, "-out", path]
    subprocess.run([*command, *names], check=True, capture_output=True)
    return path


def await_lines(log: Path, words: str, count: int) -> None:
    deadline = time.monotonic() + 30
    while log.read_text().count(words) < count:
        if time.monotonic() > deadline:
            raise RuntimeError(f"the server did not say {words!r}:\n{log.read_text()}")
        time.sleep(0.02)
