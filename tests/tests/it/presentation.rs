//! Relevance and the navigation budget.

use farfield::{presentation::*, *};

fn here(id: u64, x: f64) -> Candidate {
    Candidate::new(id, Address::DEFAULT, [x, 0.0])
}

fn context() -> Context {
    Context::new(Address::DEFAULT, [0.0, 0.0])
}

#[test]
fn forty_one_mandatory_candidates_fail_the_query_and_none_is_dropped() {
    let leaders =
        |count| (0..count).map(|id| here(id, 9_000.0).mandatory(Mandate::Leader)).chain([here(99, 0.0)]);
    assert_eq!(
        context().select(leaders(41)).unwrap_err().mandatory,
        Vec::from_iter((0..41).map(|id| (Id(id), Mandate::Leader)))
    );
    assert_eq!(context().select(leaders(40)).unwrap().rejected, [(Id(99), RelevanceReason::OverLimit)]);
}

#[test]
fn each_candidate_gets_its_reason_whatever_order_they_come_in() {
    use RelevanceReason::*;
    let elsewhere = |id, world, location| {
        Candidate::new(id, Address { world, location }, [0.0, 0.0]).mandatory(Mandate::Pinned)
    };
    let mut candidates = vec![
        here(1, 10.0),
        here(2, 10.0),
        here(3, 500.0).importance(1),
        here(4, 900.0).mandatory(Mandate::UniqueOwner).mandatory(Mandate::Threat),
        here(1, 20.0),
        elsewhere(5, Id(8), Id::DEFAULT_LOCATION),
        here(6, 0.0).in_context(3),
        elsewhere(7, Id::WORLD, Id(8)),
    ];
    let selected = [(4, Mandatory(Mandate::Threat)), (3, Ranked), (1, Ranked)].map(|(id, why)| (Id(id), why));
    let rejected = [(5, OtherWorld), (6, OtherContext), (7, OtherLocation), (2, OverLimit), (1, Duplicate)]
        .map(|(id, why)| (Id(id), why));
    for _ in 0..candidates.len() {
        candidates.rotate_left(1);
        let selection = context().limit(3).select(candidates.clone()).unwrap();
        assert_eq!((selection.selected, selection.rejected), (selected.to_vec(), rejected.to_vec()));
    }
}

#[test]
fn a_third_navigation_request_in_a_frame_is_rejected_with_its_reason() {
    use NavigationReason::*;
    let mut paths = NavigationBudget::default();
    assert_eq!(paths.request(1, [1, 2]).selected, [(Id(1), Admitted), (Id(2), Admitted)]);
    let third = paths.request(1, [3, 1]);
    assert_eq!((third.selected, third.rejected), (vec![(Id(1), UnderWay)], vec![(Id(3), FrameFull)]));
    paths.finish(1);
    assert_eq!(
        paths.request(2, [3, 1, 2]).selected,
        [(Id(3), Admitted), (Id(1), Admitted), (Id(2), UnderWay)]
    );
}

#[test]
fn tiers_go_by_rank_room_and_distance() {
    let context = context().limit(3).detailed_within(Millimetres(100_000)).proxies(2, Millimetres(500_000));
    let elsewhere = Candidate::new(9, Address { world: Id::WORLD, location: Id(77) }, [0.0, 0.0]);
    let candidates = [
        here(1, 9_000.0).mandatory(Mandate::Leader),
        here(2, 501.0).importance(9),
        here(3, 500.0).importance(5),
        here(4, 10.0),
        here(5, 100.0),
        here(6, 100.0),
        here(7, 101.0),
        elsewhere,
    ];
    let (detailed, proxy, none) = (Detail::Detailed, Detail::Proxy, Detail::None);
    let expected = [
        (1, detailed),
        (2, none),
        (3, proxy),
        (4, detailed),
        (5, detailed),
        (6, proxy),
        (7, none),
        (9, none),
    ];
    assert_eq!(context.details(candidates).unwrap(), expected.map(|(id, detail)| (Id(id), detail)));
    assert_eq!(context.details(candidates.into_iter().rev()), context.details(candidates));
}
