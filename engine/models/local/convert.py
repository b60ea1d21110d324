"""Turns a publisher's weights into ctranslate2's int8 form, a layer at a time to keep memory small."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  Teaches numpy the bfloat16 in which weights are published.
import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.common_spec import Activation, EmbeddingsMerge
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer

Progress = Callable[[float], None]


class Weights:
    """A safetensors file, read one tensor at a time."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "model.safetensors"

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        # Opened for each tensor, so that what has been read does not stay mapped.
        with safe_open(self._path, "numpy") as file:
            return np.asarray(file.get_tensor(name), dtype=np.float32)

    def fill_linear(self, spec: Any, *names: str, bias: bool = False) -> None:
        """Several names are fused into one layer."""
        spec.weight = np.concatenate([self[f"{name}.weight"] for name in names])
        if bias:
            spec.bias = np.concatenate([self[f"{name}.bias"] for name in names])

    def fill_norm(self, spec: Any, name: str) -> None:
        spec.gamma = self[f"{name}.weight"]
        if hasattr(spec, "beta"):
            spec.beta = self[f"{name}.bias"]


def convert(source: Path, target: Path, on_progress: Progress) -> None:
    config = json.loads((source / "config.json").read_bytes())
    build = {"llama": _llama, "roberta": _roberta}[config["model_type"]]
    spec = build(config, Weights(source), target, on_progress)
    tokenizer = Tokenizer.from_file(shutil.copy(source / "tokenizer.json", target)).compile()
    spec.register_vocabulary([tokenizer.id_to_token(index) for index in range(config["vocab_size"])])
    spec.validate()
    spec.optimize()
    spec.save(str(target))


def _shrink(part: Any) -> None:
    part.validate()
    part.optimize("int8")


def _llama(config: dict[str, Any], weights: Weights, _target: Path, on_progress: Progress) -> Any:
    spec = specs.TransformerDecoderModelSpec.from_config(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        activation=Activation.SWISH,
        ffn_glu=True,
        rms_norm=True,
        rotary_dim=0,
        rotary_interleave=False,
        rotary_base=config["rope_theta"],
        num_heads_kv=config["num_key_value_heads"],
    )
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]
    spec.config.bos_token, spec.config.eos_token, spec.config.unk_token = "<|im_start|>", "<|im_end|>", "<|endoftext|>"
    decoder = spec.decoder
    decoder.scale_embeddings = False
    weights.fill_norm(decoder.layer_norm, "model.norm")
    for tied in (decoder.embeddings, decoder.projection):
        tied.weight = weights["model.embed_tokens.weight"]
        _shrink(tied)
    for index, layer in enumerate(decoder.layer):
        on_progress(index / len(decoder.layer))
        at, attention, ffn = f"model.layers.{index}", layer.self_attention, layer.ffn
        weights.fill_norm(attention.layer_norm, f"{at}.input_layernorm")
        weights.fill_linear(attention.linear[0], *(f"{at}.self_attn.{part}_proj" for part in "qkv"))
        weights.fill_linear(attention.linear[1], f"{at}.self_attn.o_proj")
        weights.fill_norm(ffn.layer_norm, f"{at}.post_attention_layernorm")
        weights.fill_linear(ffn.linear_0, f"{at}.mlp.gate_proj")
        weights.fill_linear(ffn.linear_0_noact, f"{at}.mlp.up_proj")
        weights.fill_linear(ffn.linear_1, f"{at}.mlp.down_proj")
        _shrink(layer)
    return spec


def _roberta(config: dict[str, Any], weights: Weights, target: Path, on_progress: Progress) -> Any:
    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    # The classifier's first layer has the shape of ctranslate2's pooler. It has no place for the last one.
    spec = specs.TransformerEncoderModelSpec(encoder, pooling_layer=True, pooling_activation=Activation.Tanh)
    weights.fill_linear(spec.pooler_dense, "classifier.dense", bias=True)
    np.savez(
        target / "head.npz",
        weight=weights["classifier.out_proj.weight"],
        bias=weights["classifier.out_proj.bias"],
        labels=[config["id2label"][index].lower() for index in sorted(config["id2label"])],
    )
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    encoder.scale_embeddings = False
    for table, name in zip(encoder.embeddings, ("word", "token_type"), strict=True):
        table.weight = weights[f"roberta.embeddings.{name}_embeddings.weight"]
        _shrink(table)
    positions = weights["roberta.embeddings.position_embeddings.weight"]
    encoder.position_encodings.encodings = positions[config["pad_token_id"] + 1 :]
    weights.fill_norm(encoder.layernorm_embedding, "roberta.embeddings.LayerNorm")
    for index, layer in enumerate(encoder.layer):
        on_progress(index / len(encoder.layer))
        at, attention, ffn = f"roberta.encoder.layer.{index}", layer.self_attention, layer.ffn
        fused = (f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        weights.fill_linear(attention.linear[0], *fused, bias=True)
        weights.fill_linear(attention.linear[1], f"{at}.attention.output.dense", bias=True)
        weights.fill_norm(attention.layer_norm, f"{at}.attention.output.LayerNorm")
        weights.fill_linear(ffn.linear_0, f"{at}.intermediate.dense", bias=True)
        weights.fill_linear(ffn.linear_1, f"{at}.output.dense", bias=True)
        weights.fill_norm(ffn.layer_norm, f"{at}.output.LayerNorm")
        _shrink(layer)
    return spec
