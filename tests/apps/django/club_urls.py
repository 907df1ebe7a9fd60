from captcha.fields import CaptchaField
from django.contrib import admin
from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.shortcuts import redirect, render
from django.urls import include, path


class SignUpForm(UserCreationForm):
    captcha = CaptchaField()

    class Meta(UserCreationForm.Meta):
        fields = ["username", "email"]


def sign_up(request):
    form = SignUpForm(request.POST or None)
    if not form.is_valid():
        return render(request, "page.djhtml", {"title": "Join the club", "form": form})
    login(request, form.save())
    return redirect("/welcome/")


urlpatterns = [
    path("", lambda request: render(request, "page.djhtml", {"title": "Chess club"})),
    path("signup/", sign_up),
    path("welcome/", lambda request: render(request, "page.djhtml", {"title": f"Welcome, {request.user}"})),
    path("captcha/", include("captcha.urls")),
    path("i18n/", include("django.conf.urls.i18n")),
    path("admin/", admin.site.urls),
]
