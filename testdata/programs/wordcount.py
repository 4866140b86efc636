"""Two threads: one counts words, and one sorts them."""
import collections
import threading

WORDS = [f"word{index * 7919 % 5003}" for index in range(200_000)]


def count_words():
    for _ in range(8):
        counts = collections.defaultdict(int)
        for word in WORDS:
            counts[word] += 1


def sort_words():
    for _ in range(3):
        sorted(WORDS, key=lambda word: word[::-1])


thread = threading.Thread(target=sort_words, name="sorter")
thread.start()
count_words()
thread.join()
