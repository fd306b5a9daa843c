"""Whisper, as transformers runs it."""

import re
import warnings
import zlib
from typing import Any

import torch

from vidsum_core.analysis.downloads import NamedModel
from vidsum_core.analysis.terms import UNSPACED
from vidsum_core.base.devices import choose_device, torch_threads
from vidsum_core.media.listening import HEARING_RATE, Wave
from vidsum_core.media.subtitles import Cue

_FILES = "config.json", "generation_config.json", "preprocessor_config.json", "tokenizer.json"
_TOKENS_A_SECOND = 14  # over twice a fast speaker's, since other scripts take more
# Whisper's paper takes a text that compresses better than this for a loop.
_MOST_COMPRESSION = 2.4
_USUAL_LOG_ODDS = 5.0  # without it, an accent or a short stretch turns the speech into another language
_SECONDS_A_LETTER = 0.12  # of a slow speaker: a word begins no earlier, and the rest is a pause
_NEW_WORD = re.compile(rf"[\s{UNSPACED}]")


class Whisper:
    def __init__(self, model: NamedModel, device: str, gpu_slot: int) -> None:
        from transformers import WhisperForConditionalGeneration, WhisperProcessor

        self._device = choose_device(device, gpu_slot)
        with model.loading("Whisper"):
            folder = model.folder(*_FILES)
            self._processor: Any = WhisperProcessor.from_pretrained(folder)
            # Only eager attention gives the weights that the words' times come from.
            network: Any = WhisperForConditionalGeneration.from_pretrained(
                folder, use_safetensors=True, dtype=torch.float32, attn_implementation="eager"
            )
            settings = network.generation_config
            self._languages = {
                token: name[2:-2] for name, token in getattr(settings, "lang_to_id", {}).items()
            }
            if not settings.alignment_heads:
                raise ValueError("it cannot tell the time of a word")
        self._network = network.to(self._device)

    def words(self, wave: Wave, usual: str | None, threads: int) -> tuple[str, list[Cue]]:
        """Of at most 30 s. With its language, such as "en", which is the usual one in doubt."""
        inputs = self._processor(
            wave, sampling_rate=HEARING_RATE, return_tensors="pt", return_attention_mask=True
        )
        with torch.inference_mode(), torch_threads(threads), warnings.catch_warnings(action="ignore"):
            encoded = self._network.get_encoder()(inputs.input_features.to(self._device))
            language = self._language(encoded, usual) if self._languages else "en"
            for loop_guard in (0, 4):
                found = self._network.generate(
                    encoder_outputs=encoded,
                    attention_mask=inputs.attention_mask.to(self._device),
                    return_token_timestamps=True,
                    max_new_tokens=min(round(_TOKENS_A_SECOND * len(wave) / HEARING_RATE) + 8, 440),
                    no_repeat_ngram_size=loop_guard,
                    **({"language": language, "task": "transcribe"} if self._languages else {}),
                )
                cues = self._cues(found["sequences"][0].tolist(), found["token_timestamps"][0].tolist())
                text = "".join(cue.text for cue in cues).encode()
                if len(text) <= _MOST_COMPRESSION * len(zlib.compress(text)):
                    break
        return language, cues

    def _language(self, encoded: Any, usual: str | None) -> str:
        start = torch.tensor([[self._network.generation_config.decoder_start_token_id]], device=self._device)
        logits = self._network(encoder_outputs=encoded, decoder_input_ids=start).logits[0, -1].tolist()
        odds = {
            name: logits[token] + _USUAL_LOG_ODDS * (name == usual) for token, name in self._languages.items()
        }
        return str(max(odds, key=odds.__getitem__))

    def _cues(self, tokens: list[int], ends_seconds: list[float]) -> list[Cue]:
        tokenizer, cues = self._processor.tokenizer, list[Cue]()
        waiting, start = [], 0.0
        for token, end in zip(tokens, ends_seconds, strict=True):
            if token >= tokenizer.eos_token_id:  # from there on they are marks, not text
                continue
            waiting.append(token)
            text = tokenizer.decode(waiting, clean_up_tokenization_spaces=False)
            if text.endswith("\ufffd") and len(waiting) < 4:  # a part of a character
                continue
            if cues and not _NEW_WORD.match(text):
                last = cues.pop()
                # The time of a full stop is the pause after the word.
                cues.append(
                    Cue(last.start_seconds, end if text.isalnum() else last.end_seconds, last.text + text)
                )
            else:
                cues.append(Cue(max(start, end - _SECONDS_A_LETTER * (len(text) + 1)), end, text))
            waiting, start = [], end
        return cues
