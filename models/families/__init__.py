"""The model families. Each scores a whole grid at once, so that its settings share work."""

from updown.models.families import knn, ridge, svm, trees

# A study's `use`, its grids and their limits all follow from this table, in this order.
BUILT_IN = {
    each.name: each
    for each in (knn.KNN, svm.SVM, ridge.RIDGE, trees.FOREST, trees.BOOSTING, trees.SHARED_BOOSTING)
}
