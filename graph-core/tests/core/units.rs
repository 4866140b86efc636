use costgraph_core::Unit;

#[test]
fn values_have_three_digits_and_a_fitting_multiple() {
    for (unit, value, text) in [
        (Unit::Bytes, 0.0, "0 B"),
        (Unit::Bytes, 24.0, "24 B"),
        (Unit::Bytes, 1024.0, "1.00 KiB"),
        (Unit::Bytes, 12_726_688.0, "12.1 MiB"),
        (Unit::Bytes, -2048.0, "-2.00 KiB"),
        (Unit::Bytes, 1e30, "8.67e11 EiB"),
        (Unit::Seconds, 0.0, "0 s"),
        (Unit::Seconds, 0.35, "350 ms"),
        (Unit::Seconds, 90.5, "90.5 s"),
        (Unit::Seconds, 150.0, "2.50 min"),
        (Unit::Nanoseconds, 1500.0, "1.50 µs"),
        (Unit::Plain, 0.25, "0.250"),
        (Unit::Plain, 1_234_567.0, "1.23M"),
        (Unit::BytesPerSecond, 1_572_864.0, "1.50 MiB/s"),
        (Unit::BitsPerSecond, -2.5e6, "-2.50 Mbit/s"),
        (Unit::PerSecond, 1200.0, "1.20k/s"),
        (Unit::Percent, 12.34, "12.3%"),
        (Unit::UnixTime, 1.8e9, "2027-01-15 08:00:00"),
    ] {
        assert_eq!(unit.display(value).to_string(), text);
    }
}

#[test]
fn positions_have_the_digits_that_the_zoom_needs() {
    assert_eq!(Unit::Seconds.display_at(1.23456, 0.001).to_string(), "1.235 s");
    assert_eq!(Unit::Seconds.display_at(604_799.999_6, 0.001).to_string(), "168:00:00.000");
    assert_eq!(Unit::UnixTime.display_at(1.8e9 + 0.25, 0.01).to_string(), "2027-01-15 08:00:00.25");
}
