//! Finds the description of an event or umask: one that was written, or else its name spelled out.

use rustc_hash::FxHashMap;

use crate::source::Descriptions;
use crate::{Catalog, glob};

/// The field's abbreviations and what they stand for.
pub struct Glossary<'a> {
    general: Meanings<'a>,
    /// Those of the table at hand: `PRE` is a prefetch in a core and a precharge in a memory controller.
    scoped: Meanings<'a>,
}

type Meanings<'a> = FxHashMap<String, &'a str>;

/// The most words that one entry of the glossary may join with underscores.
const LONGEST_PHRASE: usize = 4;

/// The meaning of a word that says nothing, such as the `PM` that starts every POWER event.
const SILENT: &str = "-";

/// Starts a meaning that is set off from the words before it: "demand data read, L3 miss".
const CLAUSE: &str = ", ";

fn meanings<'a>(entries: impl Iterator<Item = &'a (String, String)>) -> Meanings<'a> {
    entries.map(|(word, meaning)| (word.to_ascii_uppercase(), meaning.as_str())).collect()
}

fn rows_for<'a>(sections: &'a [Descriptions], table: &str) -> impl Iterator<Item = &'a (String, String)> {
    let applies = move |section: &&Descriptions| section.patterns.iter().any(|pattern| glob::matches(pattern, table));
    sections.iter().filter(applies).flat_map(|section| &section.rows)
}

impl<'a> Glossary<'a> {
    pub fn new(entries: &'a [(String, String)]) -> Self {
        Self { general: meanings(entries.iter()), scoped: Meanings::default() }
    }

    /// The one that a catalogue was compiled with.
    pub fn of(catalog: &'a Catalog) -> Self {
        let text = |span| catalog.text(span).as_str();
        let entries = catalog.glossary.iter().map(|row| (text(row.word).to_ascii_uppercase(), text(row.meaning)));
        Self { general: entries.collect(), scoped: Meanings::default() }
    }

    /// Takes up the words of one table, and forgets those of the last.
    pub fn enter(&mut self, scoped: &'a [Descriptions], table: &str) {
        self.scoped = meanings(rows_for(scoped, table));
    }

    /// `L2_RQSTS` reads "L2 requests".
    pub fn event(&self, name: &str) -> String {
        // An event's name is one phrase; only a umask lists conditions.
        let mut text = self.spell_out(name).replace(CLAUSE, " ");
        if let Some(first) = text.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        text
    }

    /// `L2_RQSTS` and `DEMAND_DATA_RD_MISS` read "L2 requests: demand data read miss".
    pub fn umask(&self, event: &str, umask: &str) -> String {
        self.event(event) + ": " + &self.spell_out(umask)
    }

    fn meaning(&self, phrase: &str) -> Option<&'a str> {
        self.scoped.get(phrase).or_else(|| self.general.get(phrase)).copied()
    }

    fn spell_out(&self, name: &str) -> String {
        let words = separated(name);
        let mut text = String::new();
        let mut rest = words.as_str();
        while !rest.is_empty() {
            let mut ends = [rest.len(); LONGEST_PHRASE];
            ends.iter_mut().zip(rest.match_indices('_')).for_each(|(end, (at, _))| *end = at);
            let phrase = ends.iter().rev().find_map(|&end| Some((end, self.meaning(&rest[..end])?)));
            match phrase {
                Some((_, SILENT)) => {}
                Some((_, meaning)) => append(&mut text, meaning),
                None => append(&mut text, &self.unlisted_word(&rest[..ends[0]])),
            }
            rest = rest.get(phrase.map_or(ends[0], |(end, _)| end) + 1..).unwrap_or_default();
        }
        if text.is_empty() { name.to_owned() } else { text }
    }

    /// `PORT0` reads "port 0" and `L2MISS` "L2 miss". What may be an acronym keeps its capitals.
    fn unlisted_word(&self, word: &str) -> String {
        let is_digit = |c: char| c.is_ascii_digit();
        let (stem, number) = word.split_at(word.trim_end_matches(is_digit).len());
        let (unit, tail) = stem.split_at(stem.rfind(is_digit).map_or(0, |at| at + 1));
        let is_unit = matches!(unit.as_bytes(), [b'L', b'1'..=b'4']) || unit.chars().all(is_digit);
        match self.plain_word(tail).filter(|_| is_unit) {
            Some(plain) => {
                [unit, &plain, number].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
            }
            None => word.to_owned(),
        }
    }

    /// The ordinary words that some letters stand for, if they do.
    fn plain_word(&self, letters: &str) -> Option<String> {
        match self.meaning(letters) {
            Some(meaning) if meaning == letters || meaning == SILENT => None,
            Some(meaning) => Some(meaning.trim_start_matches(CLAUSE).to_owned()),
            None => looks_like_english(letters).then(|| letters.to_ascii_lowercase()),
        }
    }
}

fn append(text: &mut String, words: &str) {
    let (separator, words) = words.strip_prefix(CLAUSE).map_or((" ", words), |clause| (CLAUSE, clause));
    // `DCACHE_CACHE` would stutter. Numbers may well repeat.
    let last = text.rsplit(' ').next().filter(|last| last.starts_with(|c: char| c.is_ascii_lowercase()));
    if last == Some(words) {
        return;
    }
    if !text.is_empty() {
        text.push_str(separator);
    }
    text.push_str(words);
}

/// The name in upper case, with one underscore between words. `PageMiss` is two words, but `TxR` and `PCIe` are one.
fn separated(name: &str) -> String {
    let mut words = String::with_capacity(name.len());
    for part in name.split(['_', '.', '-', ':', ' ']).filter(|part| !part.is_empty()) {
        for (at, c) in part.char_indices() {
            let around = at.checked_sub(2).and_then(|start| part.as_bytes().get(start..at + 2));
            let is_hump = matches!(around, Some([b'a'..=b'z', b'a'..=b'z', b'A'..=b'Z', b'a'..=b'z']));
            if is_hump || (at == 0 && !words.is_empty()) {
                words.push('_');
            }
            words.push(c.to_ascii_uppercase());
        }
    }
    words
}

/// Four letters or more that begin and end as English words do. Shorter words must be in the glossary.
fn looks_like_english(word: &str) -> bool {
    const STARTS: &str = "BL BR CH CL CR DR DW FL FR GL GR PH PL PR SC SCH SCR SH SHR SK SL SM SN SP SPL SPR SQ ST STR \
                          SW TH THR TR TW WH WR";
    const ENDS: &str = "CH CK CT FF FT GH GHT GN LD LF LK LL LP LT MB MP MPT NC NCH ND NG NGTH NK NT PH PT RB RCH RD RK \
                        RM RN RP RST RT RTH SH SK SM SS ST TCH TH DTH WN XT";
    let is_vowel = |c| matches!(c, 'A' | 'E' | 'I' | 'O' | 'U' | 'Y');
    let (Some((start, _)), Some((_, end))) = (word.split_once(is_vowel), word.rsplit_once(is_vowel)) else {
        return false;
    };
    let occurs =
        |consonants: &str, pairs: &str| consonants.len() < 2 || pairs.split(' ').any(|pair| pair == consonants);
    word.len() >= 4
        && !word.ends_with(['I', 'Q', 'U', 'V'])
        && occurs(start, STARTS)
        && occurs(end.strip_suffix('S').unwrap_or(end), ENDS)
}

/// The descriptions that were written for one table. Later sections override earlier ones.
pub(crate) struct Written<'a>(FxHashMap<String, &'a str>);

/// `A.B.C` and `A:B_C` are one name.
fn key(name: &str) -> String {
    let name = name.to_ascii_uppercase();
    match name.split_once([':', '.']) {
        Some((event, umask)) => format!("{event}:{}", umask.replace('.', "_")),
        None => name,
    }
}

impl<'a> Written<'a> {
    pub fn for_table(sections: &'a [Descriptions], table: &str) -> Self {
        Self(rows_for(sections, table).map(|(name, text)| (key(name), text.as_str())).collect())
    }

    pub fn get(&self, name: &str) -> Option<&'a str> {
        if self.0.is_empty() { None } else { self.0.get(&key(name)).copied() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Source, UnknownKeys};

    const WORDS: &str = r#"
glossary
  RQSTS REQS "requests"
  RD "read"
  PRE "prefetch"
  RD_PRE "read ahead"
  DRAM "DRAM"
  PCIE "PCIe"
  TXR "egress"
  L3_HIT ", L3 hit"
glossary *_imc
  UNC "-"
  PRE "precharge"
describe acme*
  A.B.C OTHER "First"
describe acme2
  a:b_c "Second"
"#;

    fn source() -> Source {
        let mut source = Source::default();
        source.parse("words", WORDS, UnknownKeys::Refuse).unwrap();
        source
    }

    fn assert_reads(cases: &[(&str, &str)]) {
        let source = source();
        let glossary = Glossary::new(&source.glossary);
        for (name, text) in cases {
            assert_eq!(glossary.event(name), *text);
        }
    }

    #[test]
    fn a_umask_follows_its_event() {
        let source = source();
        let text = Glossary::new(&source.glossary).umask("L2_RQSTS", "DEMAND_DATA_RD_MISS");
        assert_eq!(text, "L2 requests: demand data read miss");
    }

    #[test]
    fn a_clause_is_set_off_only_within_a_umask() {
        let source = source();
        let glossary = Glossary::new(&source.glossary);
        assert_eq!(glossary.umask("RD_L3_HIT", "RD_L3_HIT"), "Read L3 hit: read, L3 hit");
        assert_eq!(glossary.umask("L3_HIT", "L3_HIT_RD"), "L3 hit: L3 hit read");
    }

    #[test]
    fn the_longest_phrase_wins_in_any_case() {
        assert_reads(&[("rd_pre_reqs", "Read ahead requests"), ("PRE__RD", "Prefetch read"), ("rd-pre", "Read ahead")]);
    }

    #[test]
    fn acronyms_keep_their_capitals() {
        assert_reads(&[
            ("DRAM_DTLB_ITLB_ISMQ_ALU_WALKS", "DRAM DTLB ITLB ISMQ ALU walks"),
            ("pcie_length", "PCIe length"),
        ]);
    }

    #[test]
    fn numbers_part_from_words_but_not_from_acronyms() {
        assert_reads(&[
            ("PORT0_RD12", "Port 0 read 12"),
            ("L2MISS_L3RD", "L2 miss L3 read"),
            ("DRAM0_VN1_M2HBM_DSB2MITE_L1D_4K_64", "DRAM0 VN1 M2HBM DSB2MITE L1D 4K 64"),
        ]);
    }

    #[test]
    fn a_word_is_not_said_twice_but_a_number_is() {
        assert_reads(&[("READ_RD_1_1", "Read 1 1")]);
    }

    #[test]
    fn camel_case_is_split_between_whole_words() {
        assert_reads(&[("PageMissCount", "Page miss count"), ("TxR_PCIe", "Egress PCIe")]);
    }

    #[test]
    fn a_scope_holds_for_its_tables_alone() {
        let source = source();
        let mut glossary = Glossary::new(&source.glossary);
        glossary.enter(&source.scoped_glossaries, "acme_imc");
        assert_eq!(glossary.event("UNC_PRE_UNC_COUNT"), "Precharge count");
        assert_eq!(glossary.event("UNC"), "UNC");
        glossary.enter(&source.scoped_glossaries, "acme");
        assert_eq!(glossary.event("UNC_PRE"), "UNC prefetch");
    }

    #[test]
    fn odd_names_still_have_a_text() {
        assert_reads(&[("_", "_"), ("é_abÉcd", "é ABÉCD"), ("7", "7")]);
    }

    #[test]
    fn a_later_description_overrides_in_any_spelling() {
        let source = source();
        let text = |table, name| Written::for_table(&source.descriptions, table).get(name);
        assert_eq!(text("acme1", "a:B_C"), Some("First"));
        assert_eq!(text("acme2", "A.B.C"), Some("Second"));
        assert_eq!(text("acme2", "other"), Some("First"));
        assert_eq!(text("zenith", "other"), None);
    }
}
