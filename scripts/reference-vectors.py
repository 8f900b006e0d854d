"""Write the vectors that lib/search/embed is tested against.

    pip install sentence-transformers
    python scripts/reference-vectors.py > lib/search/embed/testdata/reference.jsonl

Each line has a text, its token ids, and its unit vector times 32767, as base64
of little-endian int16.
"""

import base64
import json

import numpy as np
from sentence_transformers import SentenceTransformer

MODEL: str = "sentence-transformers/all-MiniLM-L6-v2"
REVISION: str = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"

TEXTS: list[str] = [
    "",
    "revenue",
    "Which workspaces paid more than $1,250.50 (net) in Q3/2024?",
    "billing invoice line: id, invoice id, unit price, quantity, tax rate, created at",
    "SELECT sum(amt_usd) FROM fct_txn WHERE a<>b AND c^2 >= `d` | ~e; -- don't",
    "Chiffre d'affaires des clients âgés à Besançon, Œuvre et crème brûlée",
    "Größe der Straße, ÅNGSTRÖM, Łódź, İstanbul'da ıslak, Nguyễn Thị Hường",
    "cafe\u0301 nai\u0308ve, written with combining marks",
    "上个月每个地区的客户订单总额是多少？",
    "先月のユーザー登録数とプランごとの売上を教えてください。",
    "지난달 고객별 주문 금액 합계",
    "Выручка по месяцам и ΟΔΟΣ Αθηνών",
    "إجمالي المبيعات, סך המכירות, कुल बिक्री, ยอดขายรวม",
    "ＦＵＬＬ width ﬁle № 5 ™ ½ € 😀 “quoted” — dash… \U00020bb7\uf900",
    "tabs\tand\r\nbreaks\u00a0no\u200bwidth\u00ad\x00\x07\x0b\x85\ufffd\ue000 end\u2028line\u3000wide",
    "pneumonoultramicroscopicsilicovolcanoconiosis " + "x" * 100 + " " + "y" * 101,
    "Compare refunds with disputed charges for each plan, region and month. " * 25,
]


def main() -> None:
    model = SentenceTransformer(MODEL, revision=REVISION, device="cpu")
    for text in TEXTS:
        tokens = model.tokenizer(text, truncation=True, max_length=model.max_seq_length)["input_ids"]
        vector = model.encode(text)
        scaled = np.round(vector * 32767).astype("<i2")
        record = {"text": text, "tokens": tokens, "vector": base64.b64encode(scaled.tobytes()).decode()}
        print(json.dumps(record, separators=(",", ":")))


if __name__ == "__main__":
    main()
