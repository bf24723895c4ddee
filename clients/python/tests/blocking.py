"""What only the blocking client must do. e2e/clients runs this against a server."""

import asyncio
import multiprocessing
import unittest
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

from roundtable import Client, RunStatus

client = Client(timeout=60)


def ask(request: str = "Why?") -> int:
    return client.ask(request).status


def ask_in_a_fork() -> int:
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(ask).result()


class Blocking(unittest.TestCase):
    def test_a_fork_works_before_the_first_call_and_is_refused_after_it(self) -> None:
        """Its name sorts first, so nothing has been called yet."""
        self.assertEqual(ask_in_a_fork(), RunStatus.COMPLETED)
        ask()
        self.assertRaisesRegex(RuntimeError, "was forked", ask_in_a_fork)

    def test_it_works_under_a_running_loop(self) -> None:
        async def notebook() -> int:
            return ask()

        self.assertEqual(asyncio.run(notebook()), RunStatus.COMPLETED)

    def test_text_that_cannot_be_encoded_is_not_tried_again(self) -> None:
        ask()
        self.assertRaises(UnicodeEncodeError, ask, "caf\udce9")

    def test_threads_share_it(self) -> None:
        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(ask, ["Why?"] * 8)), [RunStatus.COMPLETED] * 8)

    def test_timeout_ends_the_call(self) -> None:
        waiting = client.ask("VAGUE")
        self.assertEqual(waiting.status, RunStatus.WAITING_INPUT)
        self.assertRaises(TimeoutError, list, Client(timeout=0.05).watch(waiting.id))


if __name__ == "__main__":
    unittest.main()
