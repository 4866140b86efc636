use costgraph_core::{
    Profile, Retention,
    analysis::{CentreList, SortKey},
    synthetic::Scene,
};

#[test]
fn each_sort_key_orders_the_rows() {
    let mut profile = Profile::new();
    for x in (0..=100).map(f64::from) {
        let spike = if x == 10.0 { 900.0 } else { 0.0 };
        let step = if x > 50.0 { 400.0 } else { 0.0 };
        profile.push(x, [("wide", 500.1), ("spike", spike), ("step", step), ("drip", x)]).unwrap();
    }
    let mut list = CentreList::new(&profile, profile.indices());
    for (key, expected) in [
        (SortKey::Size, ["wide", "step", "drip", "spike"]),
        (SortKey::Peak, ["spike", "wide", "step", "drip"]),
        (SortKey::Growth, ["step", "drip", "wide", "spike"]),
        (SortKey::Leak, ["drip", "step", "wide", "spike"]),
        (SortKey::Name, ["drip", "spike", "step", "wide"]),
    ] {
        list.sort(&profile, key);
        assert_eq!(list.rows().iter().map(|row| profile.name(row.centre)).collect::<Vec<_>>(), expected, "{key:?}");
    }
    crate::assert_close(list.rows().iter().map(|row| list.share(row)).sum(), 1.0, "shares");
    crate::assert_close(list.compute_rise(&list.rows()[0]), 100.0, "the rise of a line");
    assert_eq!(list.compute_rise(&list.rows()[3]), 0.0);
}

#[test]
fn sparklines_are_the_means_of_the_samples() {
    let scene = Scene { lifetime: Some(3000), ..Scene::new(5, 9000) };
    let (mut profile, mut heap) = (scene.empty_profile().with_retention(Retention::Samples(8000)), scene.heap());
    (0..scene.samples).for_each(|_| heap.push_next(&mut profile).unwrap());
    let range = 1003..1003 + 32 * 240;
    let list = CentreList::new(&profile, range.clone());
    assert!(list.rows().len() > 10);
    for row in list.rows() {
        let costs: Vec<_> = profile.samples(range.clone()).map(|sample| sample.cost(row.centre)).collect();
        for points in [8, 32] {
            let sums: Vec<f64> = costs.chunks(costs.len() / points).map(|part| part.iter().sum()).collect();
            let top = sums.iter().copied().fold(0.0, f64::max);
            for (found, sum) in list.compute_sparkline(row.centre, points).into_iter().zip(sums) {
                assert!((f64::from(found) - sum / top).abs() < 0.01, "{found} for {}", sum / top);
            }
        }
    }
}

#[test]
fn few_samples_fill_a_sparkline() {
    let mut profile = Profile::new();
    let centre = profile.intern("a").unwrap();
    let sparkline = |profile: &Profile| CentreList::new(profile, 0..9).compute_sparkline(centre, 4);
    assert_eq!(sparkline(&profile), [0.0; 4]);
    assert_eq!(CentreList::new(&profile, 0..9).compute_leak_score(centre), 0.0);
    profile.push_ids(5.0, [(centre, 0.0)]).unwrap();
    profile.push_ids(5.0, [(centre, 4.0)]).unwrap();
    assert_eq!(sparkline(&profile), [1.0; 4]);
    profile.push_ids(9.0, [(centre, 6.0)]).unwrap();
    assert!(sparkline(&profile).is_sorted_by(|a, b| a < b));
}
