from django.urls import path

from scheduling import api

urlpatterns = [
    path("api/admin/jobs", api.JobList.as_view()),
    path("api/admin/jobs/<str:name>", api.JobDetail.as_view()),
    path("api/admin/jobs/<str:name>/run", api.RunNow.as_view()),
    path("api/admin/jobs/<str:name>/runs", api.Runs.as_view()),
    path("api/jobs/<str:name>/latest", api.Latest.as_view()),
    path("api/jobs/<str:name>/on/<str:day>", api.InForce.as_view()),
    path("api/jobs/<str:name>/history", api.History.as_view()),
    path("api/jobs/<str:name>/history.csv", api.HistoryTable.as_view()),
]
