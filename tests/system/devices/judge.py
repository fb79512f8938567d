"""Runs emupos with one printer on a pty, and obeys an order on each line of standard input.

`PUT FAULT` and `DELETE FAULT` set and clear a fault. `scan N` waits for the Nth receipt, and says
how many there are, the barcodes that zxing-cpp reads in its image, and its text.
"""

import io
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import zxingcpp
from PIL import Image

folder = Path(sys.argv[1])
with socket.socket() as free:
    free.bind(("127.0.0.1", 0))
    port = free.getsockname()[1]
printer = {"id": "front", "type": "printer", "profile": "epson-tm-t20iii"}
printer["connections"] = [{"serial": {"pty": True}}]
config = folder / "emupos.yaml"
config.write_text(json.dumps({"schema": 1, "api": {"port": port}, "devices": [printer]}))
emupos = subprocess.Popen(
    [Path(sys.executable).with_name("emupos"), "run", "--config", config],
    cwd=folder,
    env={**os.environ, "TMPDIR": str(folder)},
    stdin=subprocess.DEVNULL,
    stdout=subprocess.DEVNULL,
)


def call(path, method="GET"):
    request = Request(f"http://127.0.0.1:{port}/api/v1/devices/front{path}", method=method)
    return build_opener(ProxyHandler({})).open(request).read()


def until(look):
    deadline = time.monotonic() + 50
    while emupos.poll() is None and time.monotonic() < deadline:
        try:
            if found := look():
                return found
        except OSError:
            pass
        time.sleep(0.05)
    sys.exit("gave up waiting for emupos")


def count():
    return len(json.loads(call("/receipts")))


try:
    until(lambda: call(""))
    print("listening", flush=True)
    for verb, word in map(str.split, sys.stdin):
        if verb == "scan":
            until(lambda: count() >= int(word))
            image = Image.open(io.BytesIO(call("/receipts/latest/image")))
            codes = [code.text for code in zxingcpp.read_barcodes(image.convert("L"))]
            text = " ".join(call("/receipts/latest/text").decode().split())
            print("scanned", json.dumps([count(), codes, text]), flush=True)
        else:
            call(f"/faults/{word}", verb)
            print("ok", flush=True)
finally:
    emupos.kill()
