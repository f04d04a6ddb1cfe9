"""Vendors' conventions: what they call their columns, and how they mark a missing value.

Each role lists tiers of synonyms, best first: beside "Close", a "Last" or "Price" column is not
the close. Case, accents, spaces and punctuation are ignored.
"""

import re
import unicodedata
from functools import lru_cache

SYNONYMS: dict[str, tuple[str, ...]] = {
    "date": (
        """date, dates, trade date, trading date, trading day, observation date, price date,
        exchange date, tradedt, traddt, datadate, dlycaldt, dtyyyymmdd, yyyymmdd,
        caldt, mthcaldt, trddt, trdmnt, データ日付, period start date, datum,
        data, fecha, tarih, tarikh, tanggal, ngày, dato, päivämäärä, pvm, séance, дата,
        ημερομηνία, تاريخ, التاريخ, תאריך, दिनांक, तारीख, 日期, 交易日期, 日付, 日付け, 年月日,
        날짜, 일자, วันที่, วันเดือนปี, วัน""",
        """datetime, timestamp, date time, time period, period, as of, as of date,
        effective date, gmt time, local time, open time, time open, snapped at, period start,
        week starting, week beginning, period end, period end date, period ending, week ending,
        week ended, month end, yyyymm, 时间, 時間, grade date, rating date, signal date""",
        "time, day, week, month, quarter, year, dt, ds, t, unix, index",
    ),
    # Headers of date columns that say what a weekly or monthly date marks.
    "start": (
        "period start, period start date, week starting, week beginning, open time, time open",
    ),
    "end": ("period end, period end date, period ending, week ending, week ended, month end",),
    "time": ("time, hora, uhrzeit, heure, время",),
    "ticker": (
        """ticker, symbol, tic, ric, ts code, tckrsymb, stock code, ticker symbol, secid, stkcd,
        股票代码, 证券代码, 證券代號, 代码, 종목코드, หลักทรัพย์, ชื่อย่อ""",
        """asset, code, instrument, security, stock, isin, permno, series id, símbolo, sym, pair,
        index name""",
        "name, company, index, market, coin, currency pair, fund, id, unique id, item, variable",
    ),
    "close": (
        """close, closing, close price, closing price, close/last, close index value, px last,
        clspric, clsprc, mclsprc, clsindex,
        official close, schluss, schlusskurs, cierre, fechamento, clôture, chiusura,
        kapanış, zamknięcie, slot, slotkoers, stängning, slutkurs, закрытие, đóng cửa,
        giá đóng cửa, penutupan, إغلاق, الإغلاق, 收盘, 收盘价, 收盤, 收盤價, 收盤指數, 收市,
        收市價, 終値, 종가, ราคาปิด, ปิด""",
        "settle, settlement, settlement price, px settle",
        """last, latest, last price, ltp, trdprc 1, zuletzt, último, dernier, şimdi, son, ostatnio,
        laatste, senaste, viimeisin, viim, terakhir, lần cuối, τελευταία, послед, اخر سعر,
        آخر سعر, אחרון, अंतिम, 현재가, ล่าสุด""",
        """price, prc, dlyprc, mthprc, prccd, prccm, nav, nav per share, net asset value,
        preis, kurs, precio, preço, prix, cours, prezzo, fiyat, prijs, pris,
        hinta, harga, цена, τιμή, السعر, מחיר, שער, कीमत, 价格, ราคา""",
        # DlyClose is empty on days without a trade, where DlyPrc has the quotes' midpoint.
        "dlyclose",
        "value, altprc, obs value, index value, index level, level, valor, wert, valeur",
    ),
    "adjusted": (
        """adj close, adjusted close, close adj, close adjusted, adjusted, adj price,
        adjusted price, adjusted close price, adjusted closing price, adj close price,
        cierre ajustado, fechamento ajustado, clôture ajustée, 調整後終値, 수정종가, adjprcwd""",
        "adjprcnd",
    ),
    "open": (
        """open, opening, open price, opening price, open index value, px open, opnpric,
        openprc, dlyopen, prcod, opnprc, mopnprc, opnindex, eröffn,
        eröffnung, eröffnungskurs, erster, apertura, abertura, ouv, ouverture, açılış, otwarcie,
        öppen, öppning, avaus, pembukaan, buka, mở, mở cửa, giá mở cửa, откр, открытие, άνοιγμα,
        افتتاح, الافتتاح, سعر الفتح, פתיחה, खुला, 开盘, 开盘价, 開盤, 開盤價, 開盤指數, 開市, 始値,
        시가, 오픈, ราคาเปิด, เปิด""",
    ),
    "high": (
        """high, high price, highest, day high, high index value, px high, hghpric,
        askhi, dlyhigh, prchd, hiprc, hiindex, max, hoch,
        tageshoch, máximo, máxima, plus haut, massimo, yüksek, najwyższy, hoog, högst, högsta,
        ylin, tertinggi, tinggi, cao, cao nhất, макс, максимум, υψηλό, عالي, الأعلى, أعلى, גבוה,
        उच्च, 高, 最高, 最高价, 最高價, 最高指數, 高値, 고가, สูงสุด, ราคาสูงสุด""",
    ),
    "low": (
        """low, low price, lowest, day low, low index value, px low, lwpric,
        bidlo, dlylow, prcld, loprc, loindex, min, tief, tagestief,
        mínimo, mínima, plus bas, düşük, najniższy, laag, lägst, lägsta, alin, terendah, rendah,
        thấp, thấp nhất, мин, минимум, χαμηλό, منخفض, الأدنى, أدنى, נמוך, निम्न, 低, 最低, 最低价,
        最低價, 最低指數, 安値, 저가, ต่ำสุด, ราคาต่ำสุด""",
    ),
    "return": (
        """return, returns, ret, dlyret, mthret,
        daily return, log return, log returns, simple return, return %,
        pct change, percent change, change, change %, % change, chg, chg %, % chg, pct chg, var %,
        % var, variation %, +/- %, fark %, rendite, rendimiento, retorno, 涨跌幅, % เปลี่ยน""",
    ),
    "vintage": (
        """realtime start, realtime start date, vintage, vintage date, release date, released,
        publication date, published, published on""",
    ),
    "withdrawn": ("realtime end, realtime end date",),
    # Prices are divided by this to adjust for splits.
    "factor": ("cfacpr, dlycumfacpr, mthcumfacpr, ajexdi, ajexm",),
    # Prices are multiplied by this to adjust for payouts.
    "payout_factor": ("trfd, trfm",),
    # On the day of a split, the shares that one share becomes, and those that it gains.
    "split_factor": ("dlyfacprc",),
    "new_shares": ("facpr, disfacpr",),
    # A holder's return shows a split that the price beside it was not adjusted for.
    "holder_return": ("retx, dlyretx, mthretx, mretnd, dretnd", "ret, dlyret, mthret"),
    # These mark an event on its date. The closes beside them may or may not be adjusted for it.
    "payout": (
        """dividends, dividend, dividend amount, cash dividend, ex dividend, ex dividends, div cash,
        distribution, distributions, payout, divamt, dlyorddivamt, divd, dvpsxm, dividende,
        dividendo, dividendos, 分红, 分配金""",
        "disdivamt, div",
    ),
    "extra_payout": ("capital gains, capital gain, dlynonorddivamt",),
    "split": (
        "stock splits, stock split, splits, split, split ratio, split coefficient, split factor",
    ),
    "contract": (
        """contract, contract month, contract code, contract name, delivery month, front contract,
        active contract, fut cur gen ticker, price contract""",
        "expiry, expiry date, expiration, expiration date",
    ),
    # What a holder got after the last price, as a return.
    "delisting_return": ("dlret, delret, delisting return",),
    # CRSP puts a minus before a price that is the midpoint of the quotes.
    "signed": ("prc, altprc, dlyprc, mthprc, openprc, askhi, bidlo",),
    # A number that stays with a security when its ticker changes.
    "permanent": ("permno",),
    "known_on": ("label known on",),
    "volume": (
        """volume, tickvol, tick volume, px volume, total volume, shares traded, volumen, volym,
        wolumen, hac, hacim, объём, 交易量, 成交量, 出来高, 거래량, ปริมาณ""",
        "vol, dlyvol, mthvol, cshtrd, dnshrtrd",
    ),
    "other": ("turnover, open interest, open int, prev close, previous close, weekday",),
}
PRICE_ROLES = ("open", "high", "low", "close", "adjusted")
BAR_ROLES = (*PRICE_ROLES, "volume")
FACTOR_ROLES = ("factor", "payout_factor", "split_factor", "new_shares", "holder_return")
DELISTING_RETURN = "delisting_return"
MARK_ROLES = ("payout", "extra_payout", "split", "contract")
# Headers that have a role only all together, and the most columns that such a file has. The
# second set is Shiller's, whose columns named "Price" are adjusted for inflation.
LETTER_HEADERS = (
    ({"o": "open", "h": "high", "l": "low", "c": "close"}, 12),
    ({"p": "close", "d": "", "e": "", "cpi": ""}, 30),
)
MISSING_CODES = (-99.99, -999.99, -9999, -99999)
# These are true values in a column whose other values come anywhere near them.
LONE_MISSING_CODES = (-999, -99, -88, -77, -66)
MISSING_TEXT = (
    r"(?i)^(|\.+|…|[-–—]+|\?|x|null|none|nil|nat|[-+]?nan|<?n[./]?[ad]\.?>?|#.*|\$\$er.*"
    r"|[-+]?inf(inity)?|missing|holiday|closed|.* (dividend|splits?))$"
)
MISSING_RETURN = r"^[A-E]$"
UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|%.{0,5}|percent|bps|\S{0,12}([$€£¥] ?/| per |=100).{0,12}"
    r"|(?-i:[A-Z]{3}/[a-z]+)"
)
# The first cell of a row that describes the columns, and does not name them.
DESCRIBES = re.compile(
    r"(?i)(source|units?|currency|frequency|type|multiplier|publication date)\W*"
)
SAYS_RATE = re.compile(
    r"(?i)yield|yld|[le]u?r?ibor|sofr|t-?bill|treasury|(interest|policy|funds|bank|repo) rate|swap"
    r"|spread|fedfunds|\b(dff|effr|estr|[es]onia|tnx|irx)\b|\b(dgs|dtb|usgg|gs|gt)\d"
    r"|\b([a-z]{2})?\d+[ -]?(mo|month|yr|year|wk|y|yt)s?\b"
)
MATURITY = re.compile(r"(?i)\d[\d.]*[ _-]?(months?|mos?|years?|yrs?|weeks?|wks?|[ymw])?")
# Dates that stand beside a row's own, and date nothing.
SAYS_OTHER_DATE = re.compile(
    r"(?i)^((dly|mth|dis|sec|shr|del)\w+(?<!cal)dt|settlement|expiry|expiration|maturity)$"
    r"|(prev(ious)?|prior|next|settle(ment)?|expiry|expiration|maturity|record|pay(ment|able)?"
    r"|(?<![a-z])ex(.?div(idend)?)?)[ _.-]?(trad(e|ing).?)?(date|dt|day)$"
)
FRENCH_RF = "RF, beside Mkt-RF"
SAYS_LOG = re.compile(r"(?i)(?<![a-z])(log|ln)[ _.-]?ret")
SAYS_RETURNS = re.compile(r"(?i)(?<![a-z])(returns?|ret|rf|rfree|risk.?free)(?![a-z])")
# yfinance writes a column of splits beside prices that it has adjusted for them.
SAYS_ADJUSTED = re.compile(
    r"(?i)(?<!un.)(?<!not.)(?<!non.)(?<![a-z])adj(?!a)|stock splits|total return"
)
_DECORATION = re.compile(
    r"^\d[a-z]?\. |\.\d+$|\s*[(\[][^)\]%\d]*[)\]]$| (Adjusted c|C)lose price adjusted for .*"
)
_TWO_SCRIPTS = re.compile(r"([^A-Za-z]+)([A-Za-z][ -~]*)|([ -~]+)([^A-Za-z]+)")
_PLAIN_LETTERS = str.maketrans("łıđø", "lido")


def folded(text: str) -> str:
    """The part of a name that matters.

    >>> folded("<Adj. Close>"), folded("Açılış")
    ('adjclose', 'acilis')
    """
    letters = unicodedata.normalize("NFKD", text.casefold()).translate(_PLAIN_LETTERS)
    # Latin accents end at U+036F. The marks of Thai or Hindi are vowels, and stay.
    return "".join(
        letter
        for letter in letters
        if letter.isalnum()
        or letter == "%"
        or (letter > "\u036f" and unicodedata.category(letter).startswith("M"))
    )


_TIERS = {
    role: {folded(name): tier for tier, names in enumerate(tiers) for name in names.split(",")}
    for role, tiers in SYNONYMS.items()
}


@lru_cache(maxsize=4096)
def roles_of(header: str) -> dict[str, float]:
    """The roles that a header may have, each with its rank: lower is better.

    Units, Alpha Vantage's numbers, Yahoo's tooltips and pandas' suffix for repeats are ignored.
    A header in two scripts has the roles on which both agree.

    >>> roles_of("4. close"), roles_of("Last (USD)"), roles_of("Close (t-1)")
    ({'close': 0}, {'close': 2.5}, {})
    >>> roles_of("收盘Close"), roles_of("黄金Price")
    ({'close': 0}, {})
    """
    if len(header) > 120:
        return {}
    with_unit = 0.5 if header.endswith((")", "]")) else 0
    for text, penalty in ((header, 0), (_DECORATION.sub("", header), with_unit)):
        name = folded(text)
        found = {role: tiers[name] + penalty for role, tiers in _TIERS.items() if name in tiers}
        if found:
            return found
    if not header.isascii() and (halves := _TWO_SCRIPTS.fullmatch(header)):
        one, other = (roles_of(unicodedata.normalize("NFKC", h)) for h in halves.groups() if h)
        return {role: min(rank, other[role]) for role, rank in one.items() if role in other}
    return {}


def price_role(header: str) -> str | None:
    """Which of a bar's prices a header names, if any."""
    return next((role for role in PRICE_ROLES if role in roles_of(header)), None)


def is_bar_field(text: str, roles: tuple[str, ...] = BAR_ROLES) -> bool:
    """Whether a header names one of a bar's prices or its volume, or else one of `roles`."""
    return any(role in roles_of(text) for role in roles)


def best_named(headers: tuple[str, ...], role: str) -> list[int]:
    """The columns that share the best rank for a role."""
    ranks = {i: roles_of(text)[role] for i, text in enumerate(headers) if role in roles_of(text)}
    best = min(ranks.values(), default=0)
    return [column for column, rank in ranks.items() if rank == best]


def asset_and_field(header: str, roles: tuple[str, ...] = BAR_ROLES) -> tuple[str, str] | None:
    """Split a header that holds both. The longest field wins.

    >>> asset_and_field("BRK-B.Adjusted"), asset_and_field("Adj Close_MSFT")
    (('BRK-B', 'Adjusted'), ('MSFT', 'Adj Close'))
    """
    splits = []
    for cut in re.finditer(r"[\s._:|/(-]+", header[:120]):
        left, right = header[: cut.start()], header[cut.end() :].removesuffix(")")
        splits += [
            (a, b) for a, b in ((left, right), (right, left)) if a and is_bar_field(b, roles)
        ]
    return max(splits, key=lambda split: len(split[1]), default=None)
