"""The one watcher of files, which hot reload and the editor share."""

import queue
import shutil

from tickwise.data.watch import FileWatch


def test_a_file_is_followed_while_its_folder_appears_goes_and_is_replaced(tmp_path):
    file, watch, seen = tmp_path / "assets" / "a.yaml", FileWatch(), queue.Queue()
    watch.add([file])

    def wait_for(content):
        while seen.get(timeout=30) != content:
            pass

    stop = watch.follow(lambda: watch.changes() and seen.put(watch.contents[file]))
    try:
        for _ in range(2):
            file.parent.mkdir()
            for content in (b"one", b"two"):
                file.write_bytes(content)
                wait_for(content)
            shutil.rmtree(file.parent)
            wait_for(None)
    finally:
        stop()
    assert watch.changes() == set()
