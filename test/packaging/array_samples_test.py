"""The samples fluid and llama. `full/llama_test.py` runs a real model; here it is a tiny random one."""

import json
import math
import random
import shutil
import struct

from harness import CLANG, ROOT
from project import STRICT, ProjectTest

WIDTH, HIDDEN, HEADS, FEATURES, LAYERS = 8, 12, 2, 4, 2
VOCABULARY = [*"abcdefgh12", "\u0120", "ab", "\u0120ab", "12", "<end>"]


def times(matrix, x):
    return [sum(a * b for a, b in zip(row, x, strict=True)) for row in matrix]


def normalised(x, weight):
    length = math.sqrt(sum(a * a for a in x) / len(x) + 1e-6)
    return [a * w / length for a, w in zip(x, weight, strict=True)]


def rotated(x, position):
    points = [complex(x[i], x[i + 2]) * math.e ** (1j * position / 100**i) for i in range(2)]
    return [z.real for z in points] + [z.imag for z in points]


def logits_after(weights, tokens):
    """One key head serves both query heads."""
    rows = [weights["model.embed_tokens"][token] for token in tokens]
    for layer in range(LAYERS):
        own = {name.rpartition(".")[2]: w for name, w in weights.items() if f".{layer}." in name}
        keys, values = [], []
        for position, x in enumerate(rows):
            inputs, mixed = normalised(x, own["input_layernorm"]), []
            keys.append(rotated(times(own["k_proj"], inputs), position))
            values.append(times(own["v_proj"], inputs))
            for head in range(HEADS):
                query = rotated(times(own["q_proj"], inputs)[head * FEATURES :], position)
                shares = [math.exp(score / math.sqrt(FEATURES)) for score in times(keys, query)]
                mixed += times(zip(*values, strict=True), [share / sum(shares) for share in shares])
            attended = [a + b for a, b in zip(x, times(own["o_proj"], mixed), strict=True)]
            inputs = normalised(attended, own["post_attention_layernorm"])
            pairs = zip(times(own["gate_proj"], inputs), times(own["up_proj"], inputs), strict=True)
            added = times(own["down_proj"], [gate / (1 + math.exp(-gate)) * up for gate, up in pairs])
            rows[position] = [a + b for a, b in zip(attended, added, strict=True)]
    return times(weights["lm_head"], normalised(rows[-1], weights["model.norm"]))


class ArraySamples(ProjectTest):
    def build_sample(self, name):
        shutil.copytree(ROOT / "samples" / name, self.folder / "src")
        self.configure(STRICT, compiler=CLANG)
        self.build()
        return f"build/{name}"

    def save_matrix(self, name, rows):
        header = repr({"descr": "<f8", "fortran_order": False, "shape": (len(rows), len(rows[0]))}).ljust(117) + "\n"
        body = b"".join(struct.pack(f"<{len(row)}d", *row) for row in rows)
        (self.folder / name).write_bytes(b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode() + body)

    def last_vorticity(self, size):
        return struct.unpack(f"<{size * size}d", (self.folder / "out/vorticity.npy").read_bytes()[128:])

    def test_fluid(self):
        program = self.build_sample("fluid")
        printed = self.run_as_graph(program, "out", "32", "4", "0")
        energies = [float(line.rpartition(" ")[2]) for line in printed.splitlines()]
        self.assertEqual(len(energies), 5)
        self.assertAlmostEqual(energies[-1], energies[0], delta=1e-5)
        self.assertEqual((self.folder / "out/frame_0004.png").read_bytes()[12:24], b"IHDR" + struct.pack(">II", 32, 32))

        # Vortices of one wavelength keep their shape, and decay at a known rate.
        angles = [2 * math.pi * i / 15 for i in range(15)]
        vortices = [[math.sin(x) * math.sin(2 * y) for x in angles] for y in angles]
        self.save_matrix("vortices.npy", vortices)
        self.run_as_graph(program, "out", "vortices.npy", "4", "0.1")
        for found, start in zip(self.last_vorticity(15), (w for row in vortices for w in row), strict=True):
            self.assertAlmostEqual(found, start * math.exp(-0.5), delta=1e-12)

        # Two weak waves carry one another: the vorticity starts to change by 3/2 sin(x) sin(2y) times their product.
        self.save_matrix("waves.npy", [[0.01 * (math.cos(x) + math.cos(2 * y)) for x in angles] for y in angles])
        self.run_as_graph(program, "out", "waves.npy", "1", "0")
        share = times([self.last_vorticity(15)], [w for row in vortices for w in row])[0] * 4 / 15**2
        self.assertAlmostEqual(share / (0.25 * 0.01**2), 1.5, delta=0.01)

        self.save_matrix("narrow.npy", [[0.0] * 9] * 8)
        self.save_matrix("fast.npy", [[1e9 * w for w in row] for row in vortices])
        self.assertIn("must hold a real square matrix", self.execute(program, "out", "narrow.npy", status=1))
        self.assertIn("too fast", self.execute(program, "out", "fast.npy", status=1))
        self.assertIn("usage:", self.execute(program, "out", "3", status=2))

    def write_model(self):
        """In bf16, with a shard for each tensor."""
        shapes = {
            "model.embed_tokens": (len(VOCABULARY), WIDTH),
            "lm_head": (len(VOCABULARY), WIDTH),
            "model.norm": (WIDTH,),
        }
        for layer in range(LAYERS):
            own = {"input_layernorm": (WIDTH,), "post_attention_layernorm": (WIDTH,), "mlp.down_proj": (WIDTH, HIDDEN)}
            own |= {f"self_attn.{name}_proj": (WIDTH if name in "qo" else FEATURES, WIDTH) for name in "qkvo"}
            own |= {f"mlp.{name}_proj": (HIDDEN, WIDTH) for name in ("gate", "up")}
            shapes |= {f"model.layers.{layer}.{name}": shape for name, shape in own.items()}
        dice, weights = random.Random(1), {}
        index = {"weight_map": {f"{name}.weight": name for name in shapes}}
        self.write("model/model.safetensors.index.json", json.dumps(index))
        for name, shape in shapes.items():
            values = [int(dice.random() * 256 - 128) / 128 for _ in range(math.prod(shape))]
            rows = [values[i : i + shape[-1]] for i in range(0, len(values), shape[-1])]
            weights[name] = rows if len(shape) == 2 else values
            body = b"".join(struct.pack("<f", value)[2:] for value in values)
            header = json.dumps({f"{name}.weight": {"dtype": "BF16", "shape": shape, "data_offsets": [0, len(body)]}})
            (self.folder / "model" / name).write_bytes(struct.pack("<Q", len(header)) + header.encode() + body)
        tokenizer = {
            "model": {
                "vocab": {piece: i for i, piece in enumerate(VOCABULARY)},
                "merges": ["a b", ["\u0120", "ab"], "1 2"],
            },
            "added_tokens": [{"id": 14, "content": "<end>", "special": True}],
            "pre_tokenizer": {"pretokenizers": [{"type": "Digits", "individual_digits": True}, {"type": "ByteLevel"}]},
        }
        self.write("model/tokenizer.json", json.dumps(tokenizer))
        return weights

    def write_config(self, **changes):
        config = {"hidden_size": WIDTH, "intermediate_size": HIDDEN, "vocab_size": len(VOCABULARY), "eos_token_id": 99}
        config |= {"num_attention_heads": HEADS, "num_key_value_heads": 1, "num_hidden_layers": LAYERS}
        self.write("model/config.json", json.dumps(config | changes))

    def test_llama(self):
        program, weights = self.build_sample("llama"), self.write_model()
        self.write_config()

        def generated(*options):
            printed = self.run_as_graph(program, "model", "cab ab12<end>", "--measure", "--tokens", "12", *options)
            lines = dict(line.split(": ") for line in printed.splitlines() if ": " in line)
            self.assertEqual(lines["prompt"], "2 11 12 8 9 14")
            return [int(token) for token in lines["tokens"].split()]

        prompt, likeliest = [2, 11, 12, 8, 9, 14], []
        for _ in range(12):
            logits = logits_after(weights, prompt + likeliest)
            likeliest.append(logits.index(max(logits)))
        self.assertEqual(generated(), likeliest)
        self.assertEqual(generated("--quantise")[:3], likeliest[:3])
        self.assertEqual(generated("--temperature", "1", "--top-p", "0"), likeliest)
        drawn = generated("--temperature", "1", "--top-p", "0.8")
        self.assertNotEqual(drawn, likeliest)
        for i, token in enumerate(drawn):
            shares = [math.exp(logit) for logit in logits_after(weights, prompt + drawn[:i])]
            self.assertLess(sum(share for share in shares if share > shares[token]), 0.8 * sum(shares))
        self.write_config(eos_token_id=[likeliest[3]])
        self.assertEqual(generated(), likeliest[: likeliest.index(likeliest[3]) + 1])

        for changes, words in [
            ({"rope_scaling": {"factor": 8}}, "needs rope_scaling to be null"),
            ({"hidden_size": 16}, "does not have the shape that config.json implies"),
            ({"max_position_embeddings": 2}, "the model takes at most 1"),
        ]:
            self.write_config(**changes)
            self.assertIn(words, self.execute(program, "model", "cd", status=1))
        self.assertIn("absent/tokenizer.json", self.execute(program, "absent", "a", status=1))
        self.assertIn("not UTF-8", self.execute(program, "model", b"\xff", status=1))
        self.assertIn("usage:", self.execute(program, "model", "a", "--top-p", "2", status=2))
