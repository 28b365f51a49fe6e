"""A small client of the Language Server Protocol, which talks to clangd as an editor does."""

import json
import queue
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

Message = dict[str, Any]
PATIENCE_S = 300
CAPABILITIES = {
    "textDocument": {
        "publishDiagnostics": {"relatedInformation": True, "versionSupport": True},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix", "refactor"]}}},
    }
}


def offset_of(text: str, position: Message) -> int:
    """Positions count UTF-16 units."""
    lines = text.splitlines(keepends=True)
    before = lines[position["line"]].encode("utf-16-le")[: 2 * position["character"]].decode("utf-16-le")
    return sum(map(len, lines[: position["line"]])) + len(before)


def position_after(text: str, words: str) -> Message:
    lines = text[: text.index(words) + len(words)].split("\n")
    return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}


def edited(text: str, edits: list[Message]) -> str:
    spans = [(offset_of(text, e["range"]["start"]), offset_of(text, e["range"]["end"]), e["newText"]) for e in edits]
    for start, end, new in sorted(spans, reverse=True):
        text = text[:start] + new + text[end:]
    return text


class Editor:
    def __init__(self, server: str | Path, folder: Path, *flags: str) -> None:
        command = [str(server), "--background-index=0", "--enable-config=0", "--log=error", *flags]
        self.process = subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.messages: queue.Queue[Message | None] = queue.Queue()
        self.versions: dict[Path, int] = {}
        self.requests = 0
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()
        self.request("initialize", rootUri=folder.as_uri(), capabilities=CAPABILITIES)
        self.send(method="initialized", params={})

    def read(self) -> None:
        stream = self.process.stdout
        assert stream
        while header := stream.readline():
            stream.readline()
            self.messages.put(json.loads(stream.read(int(header.split(b":")[1]))))
        self.messages.put(None)

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait_for(self, is_wanted: Callable[[Message], bool]) -> Message:
        while message := self.messages.get(timeout=PATIENCE_S):
            if is_wanted(message):
                return message
        raise ConnectionError(f"the server ended with status {self.process.wait()}")

    def request(self, method: str, **params: Any) -> Any:
        self.requests += 1
        self.send(id=self.requests, method=method, params=params)
        return self.wait_for(lambda message: message.get("id") == self.requests and "method" not in message)["result"]

    def ask(self, feature: str, file: Path, **params: Any) -> Any:
        return self.request(f"textDocument/{feature}", textDocument={"uri": file.as_uri()}, **params)

    def show(self, file: Path, text: str, **options: Any) -> list[Message]:
        """Opens or changes the file, without saving it, and returns that text's diagnostics."""
        version = self.versions[file] = self.versions.get(file, 0) + 1
        document = {"uri": file.as_uri(), "version": version}
        if version == 1:
            opened = {**document, "languageId": "cpp", "text": text}
            self.send(method="textDocument/didOpen", params={"textDocument": opened})
        else:
            change = {"textDocument": document, "contentChanges": [{"text": text}], **options}
            self.send(method="textDocument/didChange", params=change)

        def is_answer(message: Message) -> bool:
            params = message.get("params", {})
            return "diagnostics" in params and params.get("version") == version

        return list(self.wait_for(is_answer)["params"]["diagnostics"])

    def close_file(self, file: Path) -> None:
        del self.versions[file]
        self.send(method="textDocument/didClose", params={"textDocument": {"uri": file.as_uri()}})

    def close(self) -> int:
        with self.process:
            if self.process.poll() is None:
                self.request("shutdown")
                self.send(method="exit")
            self.reader.join()
        return self.process.returncode
