"""check-sync, fit-music, retime and fine-tuning, on held-out dancers drawn as video, with drums."""

import logging
from collections import Counter
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import LIVE, OFFLINE, benchmark_clips, cut_at_random, measure, parser_for, print_table
from dancebeat import DancebeatError, Options, track
from dancebeat.editing import sync
from dancebeat.editing.dance import Take, read_dance
from dancebeat.editing.fit_music import fit_music
from dancebeat.editing.labelling import make_example
from dancebeat.editing.music import music_beats
from dancebeat.editing.phases import Phases
from dancebeat.editing.retime import at_tempo, retime
from dancebeat.editing.sound import sound_blocks
from dancebeat.editing.warp import period
from dancebeat.formats import examples
from dancebeat.formats.beat_files import read_beats
from dancebeat.tracking.scoring import within
from dancebeat_models.data.aist import read_sequences
from dancebeat_models.data.filming import project
from dancebeat_models.data.sequence import Sequence
from dancebeat_models.finetuning import finetune
from synthetic import SOUND_RATE, drawn, drums, write_media

MOTION = Options(vision="motion")


def distance(beats: np.ndarray, targets: np.ndarray) -> float:
    return 1000 * np.median([np.abs(targets - beat).min() for beat in beats])


def editing(sequences: list[Sequence], folder: Path) -> None:
    rng, verdicts, shifts, fitted, retimed = np.random.default_rng(0), Counter(), [], [], []
    for index, sequence in enumerate(sequences):
        joints, beats = cut_at_random(sequence, rng)
        joints, seconds = joints[:600], min(len(joints), 600) / 30
        pictures = drawn(project(joints, 4.5, 1.2) * [170, 170, 1] + [320, 260, 0], metre=170)
        video = write_media(folder / "dance.mp4", pictures, None)
        take = Take(video, MOTION)
        danced = Phases.seen(take.observations, replace(MOTION, model=("research",)))
        other = np.arange(rng.random(), seconds, period(beats) * rng.choice([0.8, 0.9, 1.1, 1.25]))
        reports, heard = {}, {}
        for kind, times in {"in sync": beats, "150 ms late": beats + 0.15, "wrong tempo": other}.items():
            heard[kind] = music_beats(song := write_media(folder / "song.wav", None, drums(times, seconds)))
            reports[kind] = sync.compare(danced, heard[kind])
            verdicts[kind, reports[kind].verdict] += 1
        plain, late = reports["in sync"], reports["150 ms late"]
        if plain.offset_ms is not None and late.offset_ms is not None:
            shifts.append((late.offset_ms - plain.offset_ms) % late.ambiguity_ms)
        if index % 3 == 0:
            try:
                dance = read_dance(take, None)
            except DancebeatError:
                continue
            fit_music(dance, song, heard["wrong tempo"], output := folder / "out.mp4")
            fitted.append(distance(dance.times, music_beats(output)))
            bpm = 60 / period(dance.times) * rng.choice([0.88, 1.12])
            retime(take.footage, pairs := at_tempo(dance, bpm), output)
            again = track(output, replace(OFFLINE, vision="motion")).times
            retimed.append(distance(again, pairs[0, 1] + np.arange(-9, 99) * 60 / bpm))
    decided = sum(count for (_, verdict), count in verdicts.items() if verdict != "unsure")
    wrong = (
        verdicts["in sync", "out_of_sync"]
        + verdicts["150 ms late", "in_sync"]
        + verdicts["wrong tempo", "in_sync"]
    )
    print(*sorted(verdicts.items()), sep="\n")
    print(f"{decided} of {verdicts.total()} are not unsure; {1 - wrong / decided:.1%} of those are right")
    print(f"150 ms moves offset_ms by {min(shifts)} to {max(shifts)}, on {len(shifts)} clips")
    print(
        f"{len(fitted)} clips: fit-music {np.median(fitted):.0f} ms off, retime {np.median(retimed):.0f} ms"
    )


def real_music(shared: Path, folder: Path) -> None:
    """The beats heard in eight random cuts of each real sound track, against madmom's."""
    rng, shares, refused = np.random.default_rng(0), [], []
    for path in sorted((shared / "data/videos").glob("*.beats")):
        if not len(labels := read_beats(path)):
            continue
        sound = np.hstack(list(sound_blocks(path.with_suffix(".mp4"), 0, SOUND_RATE, "mono")))[0]
        for start, end in rng.integers(1, SOUND_RATE, (8, 2)):
            cut = write_media(folder / "cut.wav", None, sound[start:-end])
            try:
                heard = music_beats(cut) + start / SOUND_RATE
            except DancebeatError:
                refused.append(path.stem)
                shares.append(0)
                continue
            shares.append(np.mean([np.abs(labels - beat).min() < 0.05 for beat in within(labels, heard)]))
    print(f"{np.mean(shares):.1%} of the beats of {len(shares)} cuts are within 50 ms of madmom's")
    print(f"{len(refused)} cuts have no clear beat, and count as missed: {dict(Counter(refused))}")


def fine_tuning(shared: Path, split: str, folder: Path) -> None:
    """Learn from half of a dancer's choreographies, and measure on the others."""
    clips, rows = benchmark_clips(shared, split), {}
    for dancer in sorted({clip.name.split("_")[3] for clip in clips}):
        theirs = [clip for clip in clips if dancer in clip.name]
        unseen = [clip for clip in theirs if int(clip.name[-2:]) % 2]
        for clip in theirs:
            if int(clip.name[-2:]) % 2 == 0:
                example = make_example(Path(clip.name), clip.observations, clip.beats)
                examples.write_example(folder / dancer / (clip.name + examples.SUFFIX), example)
        print(dancer, *finetune(folder / dancer, tuned := folder / dancer / "tuned", None))
        rows[f"{dancer} before"] = measure(unseen, LIVE)
        rows[f"{dancer} after"] = measure(unseen, replace(LIVE, model=(tuned,) * tuned.exists()))
    print_table(rows, ("F", "CMLt"))


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--split", choices=["val", "test"], default="val")
    parser.add_argument("--part", choices=["editing", "finetuning", "music"], default="editing")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth clip for editing")
    args = parser.parse_args()
    logging.disable()
    with TemporaryDirectory() as scratch:
        if args.part == "editing":
            sequences = [s for s in read_sequences(args.shared / "data/aistpp") if s.split == args.split]
            editing(sequences[:: args.every], Path(scratch))
        elif args.part == "music":
            real_music(args.shared, Path(scratch))
        else:
            fine_tuning(args.shared, args.split, Path(scratch))


if __name__ == "__main__":
    main()
