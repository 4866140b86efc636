use costgraph_core::formats::{Document, HpReader, InputPosition, MAX_LINE, ParseError, Reader};
use proptest::prelude::*;

use crate::{collect_samples, create_proptest_config, list_testdata_files, testdata};

const HEADER: &str = "JOB \"app\"\nDATE \"today\"\nSAMPLE_UNIT \"seconds\"\nVALUE_UNIT \"bytes\"\n";
const ONE_SAMPLE: &str = "BEGIN_SAMPLE 1\na\t5\nEND_SAMPLE 1\n";

fn read(bytes: impl AsRef<[u8]>) -> (Document, Result<(), ParseError>) {
    let mut document = Document::default();
    let result = document.read(bytes.as_ref(), &mut HpReader::default());
    (document, result)
}

fn open_case(name: &str) -> Document {
    Document::open(testdata(&format!("ghc/cases/{name}.hp"))).unwrap()
}

#[test]
fn titles_survive_quotes_and_newlines() {
    assert_eq!(open_case("job-newline").profile.meta.title, "app --eval let x = 1\nin x + 2 +RTS -hc");
    assert_eq!(read("JOB \"say \"\"hi\"\"\"\nDATE \"x\"\n").0.profile.meta.title, "say \"hi\"");
    assert_eq!(read("JOB \"a \"b\"\nc\"\nDATE \"x\"\n").0.profile.meta.title, "a \"b\"\nc");
}

#[test]
fn only_a_truncated_file_gets_a_warning() {
    for path in list_testdata_files("ghc/cases", "hp") {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if name != "not-a-profile" {
            let (document, is_truncated) = (open_case(name), name.starts_with("cut-"));
            assert_eq!(
                (document.warnings.len(), document.is_truncated),
                (usize::from(is_truncated), is_truncated),
                "{name}"
            );
        }
    }
}

#[test]
fn an_invalid_line_is_reported_and_earlier_samples_are_kept() {
    for (rest, line, cause) in [
        ("BEGIN_SAMPLE 2\na\t5x\n", 9, "\"5x\""),
        ("BEGIN_SAMPLE 2\na\t-5\n", 9, "\"-5\""),
        ("BEGIN_SAMPLE 2\na\t1,500\n", 9, "\"1,500\""),
        ("BEGIN_SAMPLE 2\na\tNaN\n", 9, "\"NaN\""),
        ("BEGIN_SAMPLE 2\nalone\n", 9, "a name and a cost"),
        ("BEGIN_SAMPLE 2\nBEGIN_SAMPLE 3\n", 9, "line 8 has no END_SAMPLE"),
        ("BEGIN_SAMPLE soon\n", 8, "\"soon\""),
        ("a\t5\n", 8, "expected BEGIN_SAMPLE"),
        (HEADER, 8, "second profile"),
    ] {
        let (document, result) = read(format!("{HEADER}{ONE_SAMPLE}{rest}"));
        let error = result.unwrap_err();
        assert_eq!(error.position, InputPosition::Line(line), "{rest}");
        assert!(error.cause.contains(cause), "{error}");
        assert_eq!(document.profile.len(), 1);
    }
}

#[test]
fn other_input_is_rejected() {
    assert!(read("").1.unwrap_err().cause.contains("empty"));
    assert_eq!(read("hello").1.unwrap_err().position, InputPosition::Line(1));
    assert!(read(format!("JOB \"open\n{ONE_SAMPLE}")).1.unwrap_err().cause.contains("closing quote"));
    assert!(read(format!("{HEADER}{ONE_SAMPLE}").replace('\n', "\r")).1.unwrap_err().cause.contains("CR alone"));
    assert!(read(vec![b'x'; MAX_LINE + 1]).1.unwrap_err().cause.contains("limit"));
}

#[test]
fn a_tab_makes_a_keyword_a_name() {
    let (document, result) = read(format!("{HEADER}BEGIN_SAMPLE 1\nMARK\t3\n  spaced  name   4\n\nEND_SAMPLE 1"));
    result.unwrap();
    assert_eq!(collect_samples(&document.profile), [(1.0, vec![("MARK".into(), 3.0), ("spaced  name".into(), 4.0)])]);
    assert!(document.warnings.is_empty());
}

#[test]
fn verbatim_keeps_ids_and_the_empty_samples() {
    let mut document = Document::default();
    document.read(std::fs::File::open(testdata("ghc/cases/marks.hp")).unwrap(), &mut HpReader::verbatim()).unwrap();
    assert_eq!(document.profile.len(), 5);
    assert!(document.profile.find("(301)parse/main").is_some());
    assert_eq!(document.profile.markers(0.0, 9.0).len(), 3);
}

proptest! {
    #![proptest_config(create_proptest_config(200))]

    #[test]
    fn a_prefix_reads_as_a_prefix(len in 4..6000usize) {
        let bytes = &std::fs::read(testdata("ghc/server-hT.hp")).unwrap()[..6000];
        let (part, result) = read(&bytes[..len]);
        prop_assert_eq!(result, Ok(()));
        prop_assert!(collect_samples(&read(bytes).0.profile).starts_with(&collect_samples(&part.profile)));
    }
}

#[test]
fn retention_applies_to_names_that_come_and_go() {
    let body: String = (0..9000).map(|x| format!("BEGIN_SAMPLE {x}\nn{}\t{x}\nEND_SAMPLE {x}\n", x % 4000)).collect();
    let mut document = Document::default();
    document.profile.set_retention(costgraph_core::Retention::Samples(100));
    document.read(format!("{HEADER}{body}").as_bytes(), &mut HpReader::default()).unwrap();
    assert_eq!(collect_samples(&document.profile).pop().unwrap(), (8999.0, vec![("n999".into(), 8999.0)]));
    assert!(document.profile.centre_count() < 1300);
}

#[test]
fn a_backlog_that_is_parsed_on_a_second_thread_gives_the_same_samples_and_errors() {
    let (mut rng, mut text) = (
        fastrand::Rng::with_seed(3),
        String::from("JOB \"a\"\nDATE \"b\"\nSAMPLE_UNIT \"seconds\"\nVALUE_UNIT \"bytes\"\n"),
    );
    let padding = "x".repeat(200);
    for index in 0..1500 {
        // Some samples are late, and names come and go.
        let time = if index % 97 == 0 { index - 3 } else { index } + 3;
        text += &format!("MARK {time}\nBEGIN_SAMPLE {time}\n");
        (index / 10..index / 10 + 40).for_each(|name| text += &format!("{name}{padding}\t{}\n", rng.u32(..)));
        text += &format!("END_SAMPLE {time}\n");
    }
    assert!(text.len() > 12 << 20);
    let damage = |position: usize| format!("{}\nbroken\n{}", &text[..position], &text[position..]);
    for input in [text.clone(), text[..text.len() - 5000].into(), damage(10 << 20), damage(text.len() - 999)] {
        let [threaded, serial] = [128 << 10, 4096].map(|chunk_len| {
            let (mut document, mut reader) = (Document::default(), HpReader::default());
            let result = (input.as_bytes().chunks(chunk_len).try_for_each(|chunk| reader.feed(chunk, &mut document)))
                .and_then(|()| reader.finish(&mut document));
            reader.flush(&mut document).unwrap();
            (result, document)
        });
        assert_eq!((&threaded.0, &threaded.1.warnings), (&serial.0, &serial.1.warnings));
        let [threaded, serial] = [&threaded.1.profile, &serial.1.profile];
        assert!(serial.len() > 1200 && threaded.samples(threaded.indices()).eq(serial.samples(serial.indices())));
        assert!(threaded.markers(0.0, 1e9).eq(serial.markers(0.0, 1e9)));
    }
}
