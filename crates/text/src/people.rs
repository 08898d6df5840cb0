//! What English words tell about people: their nationality, and which pronoun they take.
//!
//! The lists are model-written and short. A word that is on none of them tells nothing.

use relflow_core::id::{NameId, chain, hash};

use crate::countries::Country;
use crate::lexicon::{Words, words};

/// Which pronouns stand for a person.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gender {
    /// He, him, his.
    Male,
    /// She, her.
    Female,
}

impl Gender {
    /// The gender that a title or a noun such as "Mrs" or "brother" tells.
    pub fn of_noun(word: &str) -> Option<Self> {
        Self::by_lists(word, &MALE_NOUNS, &FEMALE_NOUNS)
    }

    /// The gender that a given name nearly always goes with.
    pub fn of_given_name(word: &str) -> Option<Self> {
        Self::by_lists(word, &MALE_NAMES, &FEMALE_NAMES)
    }

    fn by_lists(word: &str, male: &Words, female: &Words) -> Option<Self> {
        if male.has(word) {
            Some(Self::Male)
        } else if female.has(word) {
            Some(Self::Female)
        } else {
            None
        }
    }
}

/// Whether `word` is a common noun for one person.
pub fn is_person_noun(word: &str) -> bool {
    OTHER_NOUNS.has(word) || Gender::of_noun(word).is_some()
}

/// Whether `word` is an adjective for a people or a faith, or its plural.
pub fn is_nationality(word: &str) -> bool {
    let is_listed = |word: &str| {
        OTHER_PEOPLES.has(word)
            || Country::of_adjective(NameId(chain(0, hash(word.as_bytes())))).is_some()
    };
    is_listed(word) || word.strip_suffix('s').is_some_and(is_listed)
}

/// Whether `words` are nothing but such an adjective, as "South Korean" is.
pub fn spells_nationality<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    let mut ends_in_one = false;
    for word in words {
        ends_in_one = is_nationality(word);
        if !ends_in_one && !NATIONALITY_PREFIXES.has(word) {
            return false;
        }
    }
    ends_in_one
}

/// Words that may stand before a nationality as a part of it, as in "South Korean".
static NATIONALITY_PREFIXES: Words = words!(
    "the north south east west northern southern eastern western central southeast middle latin
     native roman sri costa puerto sierra anglo franco sino indo afro anti pro non"
);

/// Those that stand for no one country.
static OTHER_PEOPLES: Words = words!(
    "african arab arabian arabic asian basque bavarian briton catalan chechen european flemish
     hispanic korean kurdish lankan leonean nordic persian prussian rican scandinavian serb tibetan
     buddhist catholic christian hindu islamic islamist jewish muslim protestant shia shiite sunni"
);

static MALE_NOUNS: Words = words!(
    "mr sir lord king prince duke emperor pope man boy father son brother husband uncle nephew
     grandfather grandson boyfriend spokesman chairman businessman congressman gunman policeman"
);

static FEMALE_NOUNS: Words = words!(
    "mrs ms miss dame lady queen princess duchess empress woman girl mother daughter sister wife
     widow aunt niece grandmother granddaughter girlfriend spokeswoman chairwoman businesswoman
     congresswoman actress"
);

static OTHER_NOUNS: Words = words!(
    "person child friend cousin official officer spokesperson lawyer attorney judge doctor driver
     pilot suspect victim witness attacker soldier student teacher worker analyst reporter
     journalist president minister governor mayor senator leader director manager owner
     successor predecessor aide source character"
);

static MALE_NAMES: Words = words!(
    "aaron abdul abdullah abraham adam ahmad ahmed alan albert alberto alexander alfred ali andrew
     anthony antonio arthur barry ben benjamin bernard bill bob boris brian bruce carl carlos
     charles christopher colin craig dan daniel dave david dennis dmitry donald douglas edward
     eric ernest eugene fernando francisco frank franz fred frederick friedrich gary george gerald
     giovanni giuseppe gordon graham greg hans harold harry hassan henri henry howard hugh hugo ian
     ibrahim igor isaac ivan jack jacob jacques james jason jeff jeffrey jeremy jim jimmy joe
     johann john jonathan jorge jose josé joseph juan karl keith ken kenneth kevin larry lawrence
     leonard louis luis mahmoud manuel marco mario mark martin matt matthew michael miguel mike
     mikhail mohamed mohammad mohammed muhammad neil nicholas nick nicolas oliver omar oscar otto
     pablo patrick paul pedro peter philip pierre ralph raymond richard rick robert roberto roger
     ronald ross roy samuel scott sean sergei simon stephen steve steven ted thomas tim timothy
     todd tom tony victor vincent vladimir walter wayne wilhelm william"
);

static FEMALE_NAMES: Words = words!(
    "ada agnes aisha alexandra alice alison amanda amy ana angela ann anna anne annie barbara beth
     betty carla carol caroline catherine charlotte christina christine claire clara claudia
     cristina deborah diana diane donna dorothy edith eleanor elena elizabeth ellen emily emma
     esther eva fatima fiona florence frances grace hannah helen helena hillary ingrid irene irina
     isabel isabella jane janet jennifer jenny jessica jill joanna judith judy julia julie karen
     kate katherine kathleen katie laura lauren linda lisa louise lucy margaret maria marie
     martha mary megan melissa michelle monica nancy natalia natalie nicole nina olga olivia
     pamela patricia paula rachel rebecca rita rosa rose ruth sally sandra sara sarah sharon sofia
     sophia sophie stephanie susan sylvia teresa theresa ursula vera victoria virginia wendy"
);
